package actions

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
)

// Fallback is the installed Python module that takes a parameter which its built-in counterpart lacks. It is zero if
// the built-in module lacks nothing, or if no installed one would do better.
type Fallback struct {
	// Action is what runs in the built-in module's place. If it is nil, obstacle may say why.
	Action action.Action
	// Path is the Python module's file, and Parameter the first that calls for it.
	Path, Parameter string

	obstacle *diag.Error
}

// Explain adds to the built-in module's complaints why the Python module did not take over.
func (f Fallback) Explain(err error) error {
	if err == nil || f.obstacle == nil {
		return err
	}
	var problems diag.List
	problems.Add(err)
	last := len(problems) - 1
	hint := "the installed module takes " + f.Parameter + ", but " + f.obstacle.Msg
	if problems[last].Hint != "" {
		hint = problems[last].Hint + "; " + hint
	}
	problems[last] = problems[last].WithHint("%s", hint)
	return problems.Err()
}

// Fallback tells what becomes of a call with these arguments. A value that is still a template counts as supported.
func (w Wasm) Fallback(args *value.Map, pos diag.Pos) Fallback {
	return w.fallback(lacksOf(w.Plugin.Spec.Options, args, nil, false), pos)
}

// RunsPython reports whether an action with these final arguments is, or may give way to, Python outside the sandbox.
func RunsPython(found action.Action, args *value.Map) bool {
	if module, isWasm := found.(Wasm); isWasm {
		if module.Plugin.Spec.Module.ReplacedBy != nil {
			return true
		}
		found = module.Fallback(args, diag.Pos{}).Action
	}
	_, isPython := found.(Python)
	_, isPlugin := found.(*pyplugin.ActionPlugin)
	return isPython || isPlugin
}

// PossibleFallback is Fallback, but assumes that a template gives a refused parameter another value than its default.
func (w Wasm) PossibleFallback(args *value.Map, pos diag.Pos) Fallback {
	return w.fallback(lacksOf(w.Plugin.Spec.Options, args, nil, true), pos)
}

func (w Wasm) fallback(lacks []lack, pos diag.Pos) Fallback {
	if len(lacks) == 0 || !w.Plugin.Builtin || w.resolver == nil {
		return Fallback{}
	}
	f := w.counterpart(pos)
	if f.Path == "" {
		return Fallback{}
	}
	// A misspelt name must get the built-in module's error, which has a position and a hint, and needs no Python.
	i := slices.IndexFunc(lacks, w.resolver.manual(f.Path).covers)
	if i < 0 {
		return Fallback{}
	}
	f.Parameter = strings.Join(lacks[i].path, ".")
	return f
}

// counterpart finds what the module's full name would mean if it were not built in.
func (w Wasm) counterpart(pos diag.Pos) Fallback {
	s := &search{Resolver: w.resolver, pos: pos, seen: []string{w.Name()}}
	owner, name, _ := fqcn.Split(w.Name())
	c := s.Collections.Builtin()
	if owner != fqcn.Builtin {
		c = s.Collections.Find(owner)
	}
	if c == nil || c.Dir == "" {
		return Fallback{}
	}
	module, err := s.Library.InCollection(c, name)
	if core, coreErr := s.Library.Core(); owner == fqcn.Builtin && coreErr == nil {
		module, err = s.Library.InCore(core, name)
	}
	if module == nil || err != nil {
		return Fallback{}
	}
	// If the collection cannot be read, the built-in module's own complaint stands.
	found, _ := s.routed(c, name, func() (*pymodule.Module, error) { return module, nil })
	switch found := found.(type) {
	case Wasm:
	case Refused:
		return Fallback{Path: module.Path, obstacle: found.Problem}
	case action.Action:
		return Fallback{Path: module.Path, Action: found}
	}
	return Fallback{}
}

// lack is a parameter that a built-in module does not have or refuses, or a value that is none of its choices.
type lack struct {
	// path holds the parameter's name, after those of the parameters that enclose it.
	path []string
	// choices is set if only the value is lacking, and holds it or its items.
	choices []any
}

func lacksOf(options []abi.Option, args *value.Map, parents []string, doubtTemplates bool) (lacks []lack) {
	for name, v := range args.Named() {
		option := argspec.Lookup(options, name)
		path := func() []string { return append(slices.Clip(parents), name) }
		switch {
		case name == keyvalue.Rest || value.HasMarkup(name):
		case option == nil, option.Unsupported != "" && refuses(option, v, doubtTemplates):
			lacks = append(lacks, lack{path: path()})
		case len(option.Choices) > 0 && !value.IsRaw(v) && v != nil:
			if _, err := argspec.Convert(option, v); err != nil {
				lacks = append(lacks, lack{path: path(), choices: itemsOf(v)})
			}
		case len(option.Options) > 0:
			for _, item := range itemsOf(v) {
				fields, _ := item.(*value.Map)
				lacks = append(lacks, lacksOf(option.Options, fields, path(), doubtTemplates)...)
			}
		}
	}
	return lacks
}

func refuses(option *abi.Option, v any, doubtTemplates bool) bool {
	if value.IsRaw(v) {
		return doubtTemplates
	}
	return argspec.Refused(&abi.Plugin{Options: []abi.Option{*option}}, value.MapOf(option.Name, v)) != nil
}

func itemsOf(v any) []any {
	if items, isList := value.Seq(v); isList {
		return items
	}
	return []any{v}
}
