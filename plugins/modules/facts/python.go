package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// interpreters are in the order in which Ansible would choose one.
var interpreters = []string{
	"python3.14", "python3.13", "python3.12", "python3.11", "python3.10", "python3.9", "/usr/bin/python3", "python3",
}

// versionParts name the parts of Python's sys.version_info.
var versionParts = []string{"major", "minor", "micro", "releaselevel", "serial"}

// describePython prints the fields of a pythonInfo, a line each. It works in Python 2 too.
const describePython = `import sys
print(sys.executable)
print(sys.implementation.name if hasattr(sys, "implementation") else sys.subversion[0])
print(sys.version.split()[0])
for part in sys.version_info: print(part)`

type pythonInfo struct {
	executable, kind, version string
	// parts go with versionParts.
	parts []string
}

// findPython describes the interpreter that the user has named, or else the one that Ansible would find. It returns
// nil if that does not run, since a target needs none.
func findPython(s *survey) *pythonInfo {
	candidates, args := interpreters, []string(nil)
	if words, _ := shellwords.Split(s.interpreter); len(words) > 0 && !strings.HasPrefix(s.interpreter, "auto") {
		candidates, args = words[:1], words[1:]
	}
	program := s.which(candidates...)
	if program == "" {
		return nil
	}
	if len(args) == 0 {
		if info := pythonByFlag(s, program); info != nil || s.waiting {
			return info
		}
	}
	output, _ := s.output(program, append(args, "-ESc", describePython)...)
	lines := strings.Split(strings.TrimSpace(output), "\n")
	first := len(lines) - len(versionParts) - 3 // A wrapper may print something of its own before.
	if first < 0 {
		return nil
	}
	return &pythonInfo{lines[first], lines[first+1], lines[first+2], lines[first+3:]}
}

// pythonByFlag describes a final release of CPython by -V, which answers before the interpreter has started up, at a
// fraction of the cost. It returns nil for anything else, and for a script, which stands for some other executable.
func pythonByFlag(s *survey, program string) *pythonInfo {
	const magic = "\x7fELF"
	head := s.ask(question{"magic", program}, func() abi.Op { return abi.Op{Read: &abi.Read{Path: program, Length: int64(len(magic))}} })
	output, _ := s.output(program, "-V")
	name := s.realName(program)
	version, found := strings.CutPrefix(strings.TrimSpace(output), "Python ")
	parts := strings.Split(version, ".")
	if string(head.Data) != magic || !strings.Contains(name, "python") || !found || len(parts) != 3 || strings.Trim(version, "0123456789.") != "" {
		return nil
	}
	return &pythonInfo{program, "cpython", version, slices.Concat(parts, []string{"final", "0"})}
}

func pythonVersion(s *survey, f *findings) {
	if info := findPython(s); info != nil {
		f.set("python_version", info.version)
	}
}

func python(s *survey, f *findings) {
	info := findPython(s)
	if info == nil {
		return
	}
	named, listed := object(), make([]any, len(info.parts))
	for i, part := range info.parts {
		listed[i] = part
		if n, err := strconv.Atoi(part); err == nil {
			listed[i] = n
		}
		named.Set(versionParts[i], listed[i])
	}
	// Playbooks read has_sslcontext as "downloads can check certificates", which here does not depend on Python.
	f.set("python", object("version", named, "version_info", listed, "executable", info.executable, "has_sslcontext", true, "type", info.kind))
}
