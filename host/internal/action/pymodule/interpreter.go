package pymodule

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

const systemPython = "/usr/bin/python3"

var (
	discoveryModes = []string{"auto", "auto_silent", "auto_legacy", "auto_legacy_silent"}
	// usualPythons is the default of ansible_interpreter_python_fallback.
	usualPythons = []string{"python3.14", "python3.13", "python3.12", "python3.11", "python3.10", "python3.9", systemPython, "python3"}
)

// discovery is one search for a Python.
type discovery struct {
	target     any
	candidates string
}

// findInterpreter sets the words that start the module. For the program NAME on its #! line, the variable
// ansible_NAME_interpreter may give another, and the name python is looked for on the target.
func (s *moduleRun) findInterpreter(ctx context.Context) error {
	line := s.Module.interpreter
	switch {
	case s.Module.Style == Binary:
		return nil
	case len(line) == 0 && s.Module.Style == Python:
		line = []string{"python"}
	case len(line) == 0:
		return diag.Errorf(s.Pos, "the module %s is missing its interpreter line", s.Module.name).
			WithHint("start %s with a line such as #!/bin/sh", s.Module.Path)
	}
	name, chosen := path.Base(line[0]), shellwords.Quote(line[0])
	if name == "python" {
		chosen = config.InterpreterPython.Get(s.config)
	}
	s.interpreterVariable = "ansible_" + name + "_interpreter"
	chosen = s.text(s.interpreterVariable, chosen)
	if name == "python" && slices.Contains(discoveryModes, chosen) {
		python, err := s.discover(ctx, chosen)
		s.argv, s.discovered = append([]string{python}, line[1:]...), python
		return err
	}
	words, err := shellwords.Split(chosen)
	if err != nil || len(words) == 0 {
		return diag.Errorf(s.Pos, "%s must be a command, and is %q", s.interpreterVariable, chosen)
	}
	// A shell would take leading NAME=value words as the environment.
	if strings.Contains(words[0], "=") {
		words = slices.Insert(words, 0, "env")
	}
	s.argv = slices.Concat(words, line[1:])
	return nil
}

// discover returns the first candidate that the login user has, whoever the task becomes.
func (s *moduleRun) discover(ctx context.Context, mode string) (string, error) {
	candidates := usualPythons
	switch given := s.variable("ansible_interpreter_python_fallback").(type) {
	case string:
		candidates = strings.FieldsFunc(given, func(r rune) bool { return r == ',' || r == ' ' })
	case *value.List:
		candidates = nil
		for _, item := range given.Items {
			candidates = append(candidates, value.Str(item))
		}
	}
	if strings.HasPrefix(mode, "auto_legacy") {
		candidates = slices.Concat([]string{systemPython}, candidates)
	}
	login := s.Target.WithoutBecome()
	key := discovery{login.Key(), strings.Join(candidates, ", ")}
	// A host that has lost the fact, as by clear_facts, is searched again.
	_, hasFact := s.Fact(discoveredFact)
	if python, known := s.discoveries.Load(key); known && (hasFact || !s.KeepsFacts) {
		return python.(string), nil
	}
	replies, err := login.Do(ctx, conn.Batch{Ops: []abi.Op{{Which: &abi.Which{Names: candidates}}}})
	if err != nil {
		return "", err
	}
	for _, python := range replies[0].Paths {
		if python != "" {
			s.discoveries.Store(key, python)
			return python, nil
		}
	}
	return "", diag.Errorf(s.Pos, "%s is a Python module, and the target has none of %s", s.Module.name, key.candidates).
		WithHint("install Python in an earlier task, or set ansible_python_interpreter")
}

// cannotStart explains an interpreter or a binary that did not start.
func (s *moduleRun) cannotStart(problem *abi.Error) string {
	if problem.Code == abi.CodeNotFound && len(s.argv) > 0 {
		return fmt.Sprintf("the interpreter %s of %s was not found; %s can name another", s.argv[0], s.Module.name, s.interpreterVariable)
	}
	return fmt.Sprintf("%s could not be run: %s", s.Module.name, problem.Message)
}
