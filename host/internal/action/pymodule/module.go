// Package pymodule runs Ansible's own kinds of module on a target: Python ones, scripts and binaries.
//
//	Library   finds a module's file, and the module_utils that it imports
//	  Module    one file, and the Style in which it takes its arguments
//	    bundle    a Python module with all that it imports, each file named by its hash
//	Runner    sends what the target lacks, runs the module, and reads its output
//
// Playwarden ships none of Ansible's code: ansible.module_utils comes from the user's own ansible-core.
package pymodule

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// Style is the way in which a module takes its arguments.
type Style int

// The styles, in the order in which a file is tried for them.
const (
	// Binary is a compiled program that gets the path of a JSON file.
	Binary Style = iota
	// Python imports module_utils, which hands it its arguments.
	Python
	// PowerShell needs a Windows target, and so cannot be run.
	PowerShell
	// JSONArgs is a script that has its arguments written into its text.
	JSONArgs
	// WantJSON is a script that gets the path of a JSON file.
	WantJSON
	// OldStyle is a script that gets the path of a file of key=value words.
	OldStyle
)

// The marks that a module's text may hold.
const (
	commonMark   = "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"
	jsonArgsMark = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"
	wantJSONMark = "WANT_JSON"
)

var (
	powerShellMark = regexp.MustCompile(`(?im)^\s*#\s*(POWERSHELL_COMMON|(Ansible)?Requires -)`)
	// freeForm lists the modules that Ansible lets take a command line.
	freeForm = []string{"command", "shell", "raw", "script", "win_command", "win_shell"}
)

// Module is a module's file. It implements playbook.Module, and is safe for concurrent use.
type Module struct {
	Path  string
	Style Style

	name string
	// pythonName is what a Python module is imported as.
	pythonName string
	// interpreter holds the words of the #! line.
	interpreter []string
	source      *source
	// stamp is that of the file when it was read.
	stamp filestamp.Stamp
}

func newModule(name, pythonName, file string, text []byte) *Module {
	m := &Module{Path: file, name: name, pythonName: pythonName}
	if isBinary(text) {
		m.source = newSource(text)
		return m
	}
	m.source = newSource(bytes.ReplaceAll(text, []byte(commonMark), []byte("from ansible.module_utils.basic import *")))
	if line, ok := bytes.CutPrefix(text, []byte("#!")); ok {
		line, _, _ = bytes.Cut(line, []byte("\n"))
		m.interpreter = strings.Fields(string(line))
	}
	switch {
	case slices.ContainsFunc(m.source.imports(), importStatement.wantsModuleUtils):
		m.Style = Python
	case path.Ext(file) == ".ps1" || powerShellMark.Match(text):
		m.Style = PowerShell
	case bytes.Contains(text, []byte(jsonArgsMark)):
		m.Style = JSONArgs
	case bytes.Contains(text, []byte(wantJSONMark)):
		m.Style = WantJSON
	default:
		m.Style = OldStyle
	}
	return m
}

// current returns the module as its file is now, since an earlier task may have built or written it. A Python module
// is read once for each run, as in Ansible.
func (m *Module) current() (*Module, error) {
	if m.Style == Python || m.stamp.Unchanged(filestamp.Of(m.Path)) {
		return m, nil
	}
	text, err := os.ReadFile(m.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the module %s: %w", m.name, err)
	}
	return newModule(m.name, m.pythonName, m.Path, text), nil
}

// isBinary reports whether a file starts with control characters that text does not have.
func isBinary(data []byte) bool {
	return slices.ContainsFunc(data[:min(len(data), 1024)], func(b byte) bool {
		return b == 0x7f || b < ' ' && !strings.ContainsRune("\a\b\t\n\f\r\x1b", rune(b))
	})
}

// Name returns the full name, or the short one of a module in a library folder.
func (m *Module) Name() string { return m.name }

// FreeForm reports whether the module takes a command line.
func (m *Module) FreeForm() bool {
	return slices.Contains(freeForm, strings.TrimPrefix(fqcn.Short(m.name), "ansible.windows."))
}

// Check finds nothing: such a module checks its own arguments, on the target.
func (*Module) Check(*value.Map, diag.Pos) error { return nil }

// NeedsPython reports whether the target runs it with Python.
func (m *Module) NeedsPython() bool {
	return m.Style == Python || m.Style != PowerShell && slices.ContainsFunc(m.interpreter, func(word string) bool {
		return strings.Contains(path.Base(word), "python")
	})
}
