package sshconfig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/internal/filestamp"
)

// errNeedsSSH says that the configuration files have something to resolve.
var errNeedsSSH = errors.New("only ssh can resolve this")

// readPlain adds what a configuration file says about every host. It gives up with errNeedsSSH at anything more: a
// section for this host in particular, a condition, or a line that it does not understand.
func (c *commandLine) readPlain(path, base, host string, depth int) error {
	c.stamps[path] = filestamp.Of(path)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	applies := true
	for line := range strings.Lines(string(text)) {
		name, rest := splitLine(line)
		switch {
		case name == "" || name[0] == '#':
		case name == "host":
			patterns, _ := splitWords(rest)
			if applies = Match(host, patterns); applies && !slices.Contains(patterns, "*") || len(patterns) == 0 {
				return errNeedsSSH
			}
		case name == "match":
			if applies = true; rest != "all" {
				return errNeedsSSH
			}
		case !applies:
		case name == "include":
			if err := c.include(rest, base, host, depth+1); err != nil {
				return err
			}
		case !isKnown(name) || c.parse(name, rest) != nil:
			return errNeedsSSH
		}
	}
	return nil
}

func (c *commandLine) include(text, base, host string, depth int) error {
	const maxDepth = 16
	patterns, err := splitWords(text)
	if err != nil || depth > maxDepth || strings.ContainsAny(text, "%$") {
		return errNeedsSSH
	}
	for _, pattern := range patterns {
		if pattern = expandHome(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(base, pattern)
		}
		// Glob takes a folder that cannot be opened for an empty one, which a lack of descriptors must not cause.
		if _, err := os.ReadDir(filepath.Dir(pattern)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return errNeedsSSH
		}
		paths, _ := filepath.Glob(pattern)
		watched := pattern // A file may be added later.
		if strings.Contains(filepath.Base(pattern), "*") {
			watched = filepath.Dir(pattern)
		}
		c.stamps[watched] = filestamp.Of(watched)
		for _, path := range paths {
			if err := c.readPlain(path, base, host, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

// readFiles adds the configuration files that ssh would read, if they are plain.
func (c *commandLine) readFiles(host string) error {
	userDir := expandHome("~/.ssh")
	switch {
	case c.needsSSH():
		return errNeedsSSH
	case strings.EqualFold(c.file, "none"):
		return nil
	case c.file != "":
		if _, err := os.Stat(expandHome(c.file)); err != nil {
			return fmt.Errorf("the SSH configuration: %w", err)
		}
		return c.readPlain(expandHome(c.file), userDir, host, 0)
	}
	if err := c.readPlain(filepath.Join(userDir, "config"), userDir, host, 0); err != nil {
		return err
	}
	return c.readPlain("/etc/ssh/ssh_config", "/etc/ssh", host, 0)
}

// askSSH has ssh work out the options for a host.
func askSSH(ctx context.Context, executable string, args []string, host string) (options, error) {
	cmd := exec.CommandContext(ctx, executable, slices.Concat([]string{"-G"}, args, []string{"--", host})...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("reading the SSH configuration with %s -G: %w %s", executable, err, bytes.TrimSpace(stderr.Bytes()))
	}
	o := options{}
	for line := range strings.Lines(string(out)) {
		name, text := splitLine(line)
		if severalWords[name] {
			o[name] = strings.Fields(text)
		} else {
			o[name] = append(o[name], text)
		}
	}
	return o, nil
}

// Match reports whether text matches one of OpenSSH's patterns, and none that is negated with "!".
func Match(text string, patterns []string) bool {
	matched := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		// Only * and ? are special to OpenSSH.
		if ok, _ := filepath.Match(literal.Replace(pattern), text); ok && negated {
			return false
		} else if ok {
			matched = true
		}
	}
	return matched
}

var literal = strings.NewReplacer(`[`, `\[`, `\`, `\\`)
