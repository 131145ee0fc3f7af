package config

import (
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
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
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home := c.home(name)
	if home == "" {
		return path
	}
	return filepath.Join(home, path[1+len(name):])
}

func (c *Config) home(name string) string {
	if name != "" {
		if account, err := user.Lookup(name); err == nil {
			return account.HomeDir
		}
		return ""
	}
	if home, _ := c.env("HOME"); home != "" {
		return home
	}
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return ""
}
