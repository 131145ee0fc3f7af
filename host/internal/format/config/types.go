package config

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
)

// homeMark stands for ANSIBLE_HOME in a default.
const homeMark = "{home}"

// parsers turns a setting's text into its value, by the name of its type.
var parsers = map[string]func(*Config, given) (any, error){
	"boolean":  parseBoolean,
	"integer":  parseInteger,
	"float":    parseFloat,
	"string":   parseString,
	"list":     parseList,
	"path":     func(c *Config, g given) (any, error) { return c.path(g.text, g), nil },
	"pathspec": func(c *Config, g given) (any, error) { return c.paths(g, ":"), nil },
	"pathlist": func(c *Config, g given) (any, error) { return c.paths(g, ","), nil },
}

func boolean(name, sources string, fallback bool) Setting[bool] {
	return Setting[bool]{define(name, "boolean", sources, strconv.FormatBool(fallback))}
}

func integer(name, sources string, fallback int) Setting[int] {
	return Setting[int]{define(name, "integer", sources, strconv.Itoa(fallback))}
}

func text(name, sources, fallback string) Setting[string] {
	return Setting[string]{define(name, "string", sources, fallback)}
}

func secret(name, sources string) Setting[string] {
	s := text(name, sources, "")
	s.d.Secret = true
	return s
}

// choice defines a setting whose default is the first of its choices.
func choice(name, sources string, choices ...string) Setting[string] {
	s := text(name, sources, choices[0])
	s.d.Choices = choices
	return s
}

func list(name, sources, fallback string) Setting[[]string] {
	return Setting[[]string]{define(name, "list", sources, fallback)}
}

func path(name, sources, fallback string) Setting[string] {
	return Setting[string]{define(name, "path", sources, fallback)}
}

func pathspec(name, sources, fallback string) Setting[[]string] {
	return Setting[[]string]{define(name, "pathspec", sources, fallback)}
}

func pluginPath(name, sources, folder string) Setting[[]string] {
	return pathspec(name, sources, homeMark+"/plugins/"+folder+":/usr/share/ansible/plugins/"+folder)
}

// parseBoolean reads anything that it does not know as false, as Ansible does, but says so.
func parseBoolean(c *Config, g given) (any, error) {
	switch strings.ToLower(strings.TrimSpace(g.text)) {
	case "y", "yes", "on", "1", "true", "t":
		return true, nil
	case "n", "no", "off", "0", "false", "f", "":
	default:
		c.warn.At(g.pos, "%s is %q, which counts as false; write true or false, with no quotes and no # comment", g.name, g.text)
	}
	return false, nil
}

func parseInteger(_ *Config, g given) (any, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(g.text), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		return nil, fmt.Errorf("must be a whole number, not %q", g.text)
	}
	return int(number), nil
}

func parseFloat(_ *Config, g given) (any, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(g.text), 64)
	if err != nil {
		return nil, fmt.Errorf("must be a number, not %q", g.text)
	}
	return number, nil
}

func parseString(_ *Config, g given) (any, error) {
	if g.pos.Known() {
		return unquote(g.text), nil
	}
	return g.text, nil
}

// parseList keeps empty items, as Ansible does: an empty list of tags to run selects no task.
func parseList(_ *Config, g given) (any, error) {
	items := strings.Split(g.text, ",")
	for i, item := range items {
		items[i] = unquote(strings.TrimSpace(item))
	}
	return items, nil
}

// path resolves text from the folder of the file that g is in, or else from the working folder.
func (c *Config) path(text string, g given) string {
	base := c.dir
	if g.pos.Known() {
		base = filepath.Dir(g.pos.File.Path)
	}
	return c.absolute(strings.ReplaceAll(text, "{{CWD}}", c.dir), base)
}

func (c *Config) paths(g given, separator string) []string {
	paths := strings.Split(g.text, separator)
	for i, text := range paths {
		paths[i] = c.path(strings.TrimSpace(text), g)
	}
	return paths
}
