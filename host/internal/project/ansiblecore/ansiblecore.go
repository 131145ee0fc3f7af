// Package ansiblecore finds the ansible-core that the user has installed, by its files alone. It starts no Python.
package ansiblecore

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Installation is one ansible-core.
type Installation struct {
	// Dir is the Python package named ansible. The folder above it may hold ansible_collections.
	Dir string
	// Version is such as 2.20.3.
	Version string
	// Bin is the folder of its programs, and Python the interpreter that they name. Each is empty if it is unknown.
	Bin, Python string
}

var (
	programs = []string{"ansible", "ansible-playbook", "ansible-inventory"}
	// layouts says where installers put packages, under the prefix that has the programs in bin.
	layouts = []string{"lib/python*/site-packages", "lib64/python*/site-packages", "lib/python*/dist-packages", "lib"}

	versionLine   = regexp.MustCompile(`(?m)^__version__ = ['"]([^'"]+)`)
	versionInName = regexp.MustCompile(`\d+\.\d+`)
	// pythonPath also finds the interpreter where pip has put it on the second line, behind /bin/sh.
	pythonPath = regexp.MustCompile(`/[^\s"']*/(?:platform-)?python[\d.]*\b`)
)

// Find returns the installation that the setting ansible_core names, or else the first on PATH.
func Find(c *config.Config) (*Installation, error) {
	if chosen := config.AnsibleCore.Get(c); chosen != "" {
		if found := at(chosen); found != nil {
			return found, nil
		}
		return nil, diag.Errorf(diag.Pos{}, "the setting ansible_core names %s, and there is no ansible-core there", chosen).
			WithHint(`give the "ansible python module location" that its "ansible --version" prints`)
	}
	path, _ := c.Env("PATH")
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if found := inBin(dir); found != nil {
			return found, nil
		}
	}
	return nil, diag.Errorf(diag.Pos{}, "no ansible-core was found on PATH").
		WithHint("install ansible-core, or say where it is with the setting ansible_core; see docs/python.md")
}

// PythonVersion returns such as 3.12, if the name of the interpreter's file tells, and otherwise "".
func (i *Installation) PythonVersion() string {
	resolved, _ := filepath.EvalSymlinks(i.Python) // No interpreter has no version.
	return versionInName.FindString(filepath.Base(resolved))
}

// at takes a program, a folder of programs, a prefix or the package.
func at(path string) *Installation {
	for _, found := range []*Installation{behind(path), inBin(path), inBin(filepath.Join(path, "bin"))} {
		if found != nil {
			return found
		}
	}
	for prefix := filepath.Dir(path); prefix != filepath.Dir(prefix); prefix = filepath.Dir(prefix) {
		if found := inBin(filepath.Join(prefix, "bin")); found != nil && sameFile(found.Dir, path) {
			return found
		}
	}
	return open(path)
}

func inBin(dir string) *Installation {
	for _, name := range programs {
		if found := behind(filepath.Join(dir, name)); found != nil {
			return found
		}
	}
	return nil
}

// behind returns the installation that a program starts. A link to Playwarden is no script, and so has none.
func behind(program string) *Installation {
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return nil
	}
	head := firstLines(program)
	if !strings.HasPrefix(head, "#!") || !strings.Contains(head, "python") {
		return nil
	}
	python, bin := pythonPath.FindString(head), filepath.Dir(program)
	prefixes := []string{filepath.Dir(bin)}
	if python != "" {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(python)))
	}
	for _, prefix := range prefixes {
		for _, site := range sites(prefix, python) {
			if found := open(filepath.Join(site, "ansible")); found != nil {
				found.Bin, found.Python = bin, python
				return found
			}
		}
	}
	// In a checkout of the source, the programs are links to files in the package's folder cli.
	return open(filepath.Dir(bin))
}

// sites lists the folders of packages under a prefix, with those of one interpreter first.
func sites(prefix, python string) []string {
	var own, others []string
	resolved, _ := filepath.EvalSymlinks(python) // Without it, no folder is preferred.
	for _, layout := range layouts {
		matches, _ := filepath.Glob(filepath.Join(prefix, layout)) // A prefix that is no valid pattern has none.
		for _, site := range matches {
			if filepath.Base(filepath.Dir(site)) == filepath.Base(resolved) {
				own = append(own, site)
			} else {
				others = append(others, site)
			}
		}
	}
	return slices.Concat(own, others)
}

func open(dir string) *Installation {
	release, _ := os.ReadFile(filepath.Join(dir, "release.py")) // Without it, there is no version.
	version := versionLine.FindSubmatch(release)
	if _, err := os.Stat(filepath.Join(dir, "module_utils", "basic.py")); err != nil || version == nil {
		return nil
	}
	return &Installation{Dir: dir, Version: string(version[1])}
}

func firstLines(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := bufio.NewReader(io.LimitReader(file, 4096))
	first, _ := lines.ReadString('\n')
	second, _ := lines.ReadString('\n')
	return first + second
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
