package main

import (
	"slices"
	"strconv"
	"strings"
)

// interpreters are in the order in which Ansible would choose one.
var interpreters = []string{"python3.14", "python3.13", "python3.12", "python3.11", "python3.10", "python3.9", "python3"}

// versionParts name the parts of Python's sys.version_info.
var versionParts = []string{"major", "minor", "micro", "releaselevel", "serial"}

// findPython returns the target's Python and the leading parts of its version. The program's name tells the major
// and the minor version. Python is started for the rest only if gather_subset asks for its facts by name.
func findPython(s *survey) (program string, version []string) {
	if program = s.which(interpreters...); program == "" {
		return "", nil
	}
	if slices.Contains(s.Subsets, "python") || slices.Contains(s.Subsets, "python_version") {
		output, _ := s.output(program, "-ISc", "import sys; print(*sys.version_info)")
		return program, strings.Fields(output)
	}
	if minor, found := strings.CutPrefix(s.realName(program), "python3."); found {
		return program, []string{"3", minor}
	}
	return program, []string{"3"}
}

func pythonVersion(s *survey, f *findings) {
	if _, version := findPython(s); len(version) > 1 {
		f.set("python_version", strings.Join(version[:min(len(version), 3)], "."))
	}
}

func python(s *survey, f *findings) {
	program, version := findPython(s)
	if len(version) == 0 || len(version) > len(versionParts) {
		return
	}
	named, listed := object(), make([]any, len(version))
	for i, part := range version {
		listed[i] = part
		if n, err := strconv.Atoi(part); err == nil {
			listed[i] = n
		}
		named.Set(versionParts[i], listed[i])
	}
	f.set("python", object("version", named, "version_info", listed, "executable", program, "type", "cpython"))
}
