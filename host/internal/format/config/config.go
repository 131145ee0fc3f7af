// Package config reads ansible.cfg and the ANSIBLE_* variables into typed settings.
//
// Every setting of Ansible's is in one of three lists: those that work (settings*.go), those that have no effect
// (noeffect.go), and those that are refused unless they are at their default (refused.go).
package config

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

const (
	fileName   = "ansible.cfg"
	systemFile = "/etc/ansible/ansible.cfg"
)

// Options says where to look for configuration.
type Options struct {
	// Env looks a variable up. The default is the process's environment.
	Env func(string) (string, bool)
	// Dir is the working folder. The default is the process's.
	Dir string
	// File names the file to read, and replaces the search for one.
	File string
	Warn diag.Warn
}

// Config holds a value for each setting. A nil *Config holds the defaults. Reading is safe for concurrent use.
type Config struct {
	env    func(string) (string, bool)
	dir    string
	file   *iniFile
	warn   diag.Warn
	values []resolved
}

// defaults stands in for a nil *Config.
var defaults = sync.OnceValue(func() *Config {
	c := &Config{env: func(string) (string, bool) { return "", false }}
	_ = c.resolveAll() // the defaults are valid, and a test says so
	return c
})

func (c *Config) orDefaults() *Config {
	if c == nil {
		return defaults()
	}
	return c
}

// Load reads the first configuration file in Ansible's search order, and the environment, which beats it.
func Load(o Options) (*Config, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	c := &Config{env: o.Env, dir: dir, warn: o.Warn}
	if c.env == nil {
		c.env = os.LookupEnv
	}
	path := c.findFile()
	if o.File != "" {
		path = c.absolute(o.File, dir)
	}
	if path != "" {
		if c.file, err = readINI(path); err != nil {
			return nil, err
		}
		if err := c.file.checkOwnKeys(); err != nil {
			return nil, err
		}
	}
	if err := c.resolveAll(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Config) findFile() string {
	if named, _ := c.env("ANSIBLE_CONFIG"); named != "" {
		path := c.absolute(named, c.dir)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, fileName)
		}
		if exists(path) {
			return path
		}
	}
	if local := filepath.Join(c.dir, fileName); exists(local) {
		if info, err := os.Stat(c.dir); err == nil && info.Mode().Perm()&0o002 == 0 {
			return local
		}
		c.warn.At(diag.In(local), "this file is ignored, because anyone may write to its folder; "+
			"run chmod o-w on the folder, or name the file in ANSIBLE_CONFIG")
	}
	for _, path := range []string{c.ExpandUser("~/." + fileName), systemFile} {
		if exists(path) {
			return path
		}
	}
	return ""
}

// exists reports whether path is a file that this user may read.
func exists(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	f.Close()
	return true
}

// File returns the path of the configuration file, or "" if there is none.
func (c *Config) File() string {
	if c == nil || c.file == nil {
		return ""
	}
	return c.file.source.Path
}

// Dir returns the working folder that relative paths from the environment start in.
func (c *Config) Dir() string { return c.orDefaults().dir }

// Ini returns the text of a key in the configuration file, without enclosing quotes. It is for plugins' own options.
func (c *Config) Ini(section, key string) (string, bool) {
	entry, ok := c.orDefaults().file.get(section, strings.ToLower(key))
	return unquote(entry.text), ok
}

// Env returns a variable of the environment that the configuration was read from.
func (c *Config) Env(name string) (string, bool) { return c.orDefaults().env(name) }
