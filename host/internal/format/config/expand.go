package config

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/homedir"
)

var variable = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

// Path expands $NAME and ~ in text, and makes it absolute from the working folder.
func (c *Config) Path(text string) string { return c.orDefaults().absolute(text, c.Dir()) }

func (c *Config) absolute(text, base string) string {
	text = c.expandUser(variable.ReplaceAllStringFunc(text, func(reference string) string {
		if found, ok := c.env(strings.Trim(reference[1:], "{}")); ok {
			return found
		}
		return reference
	}))
	if filepath.IsAbs(text) {
		return filepath.Clean(text)
	}
	return filepath.Join(base, text)
}

// ExpandUser replaces a leading ~ or ~name by that user's home folder, if there is one.
func (c *Config) ExpandUser(path string) string { return c.orDefaults().expandUser(path) }

func (c *Config) expandUser(path string) string {
	home, _ := c.env("HOME")
	return homedir.ExpandWith(path, home)
}
