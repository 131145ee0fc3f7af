package modcall

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
)

// freeFormKey is where the text of a task such as "command: ls -l" arrives.
const freeFormKey = "_raw_params"

func (s *callState) validate() error {
	args, problem := s.placeFreeForm()
	valid, err := argspec.Result{Args: args}, error(nil)
	if !s.takesAnything() {
		valid, err = argspec.Validate(s.name, s.Plugin.Spec, s.withEnvironment(args), s.Pos)
	}
	for _, secret := range valid.Secrets {
		s.runner.opts.Secret(secret)
	}
	var problems diag.List
	problems.Add(problem)
	problems.Add(err)
	s.valid = valid
	complaints := len(problems)
	for name, v := range valid.Args.Named() {
		if HoldsBinary(v) && !argspec.Lookup(s.Plugin.Spec.Options, name).Binary {
			problems.Add(diag.Errorf(s.argPos(name), "%s holds bytes that are not UTF-8 text", name).
				WithHint("keep binary data in a file, and pass its path"))
		}
	}
	if len(problems) > complaints {
		return problems.Err()
	}
	return s.argumentError(problems.Err(), args)
}

// shownArgs returns every option with its value, and the arguments under the aliases that were used. It hides secrets,
// and a file's content, which often is one.
func (s *callState) shownArgs() *value.Map {
	options := s.Plugin.Spec.Options
	shown := value.NewMap(len(options))
	for i := range options {
		shown.Set(options[i].Name, s.valid.Args.Value(options[i].Name))
	}
	for name, v := range s.Args.Named() {
		if !shown.Has(name) {
			shown.Set(name, v)
		}
	}
	for name, v := range shown.Named() {
		if option := argspec.Lookup(options, name); option != nil && (option.Secret || option.Binary) && v != nil {
			shown.Set(name, hiddenValue)
		}
	}
	return shown
}

// placeFreeForm returns the arguments with their free-form text moved to the option that takes it.
func (s *callState) placeFreeForm() (*value.Map, error) {
	text, found := s.Args.Get(freeFormKey)
	if !found {
		return s.Args, nil
	}
	args, option := s.Args.Clone(), s.Plugin.Spec.Module.FreeForm
	args.Delete(freeFormKey)
	pos := s.Args.KeyPos(freeFormKey).Or(s.Pos)
	switch {
	case text == nil || text == "":
		return args, nil
	case option == "":
		return args, diag.Errorf(pos, "%s takes no free-form text", s.name).WithHint("write each parameter as name=value")
	case args.Value(option) != nil:
		return args, diag.Errorf(pos, "%s got both free-form text and %s", s.name, option).WithHint("give only one")
	}
	args.SetAt(option, text, pos, s.Args.ValuePos(freeFormKey))
	return args, nil
}

// argPos returns where the user wrote an option, under any of its names.
func (s *callState) argPos(name string) diag.Pos {
	for key := range s.Args.Named() {
		if option := argspec.Lookup(s.Plugin.Spec.Options, key); option != nil && option.Name == name {
			return s.Args.KeyPos(key).Or(s.Pos)
		}
	}
	return s.Pos
}

// HoldsBinary reports whether v holds a string that JSON would mangle.
func HoldsBinary(v any) bool {
	switch v := v.(type) {
	case string:
		return !utf8.ValidString(v)
	case value.Bytes:
		return !utf8.ValidString(string(v))
	case *value.Map:
		for _, item := range v.All() {
			if HoldsBinary(item) {
				return true
			}
		}
	}
	items, _ := value.Seq(v)
	return slices.ContainsFunc(items, HoldsBinary)
}

// onController reports whether an option's value is a path on the controller in this call.
func (s *callState) onController(option *abi.Option) bool {
	use := option.Controller
	return use != nil && !value.Truth(s.valid.Args.Value(use.Unless)) && (use.If == "" || s.valid.Args.Value(use.If) == use.Is)
}

// expandPaths has the target expand ~ and $NAME in the options that are paths on it. Most calls have none to expand.
func (s *callState) expandPaths(ctx context.Context) error {
	var (
		ops    []abi.Op
		stores []func(string)
	)
	s.visitPaths(s.Plugin.Spec.Options, s.valid.Args, func(v any, store func(string)) {
		if text, _ := v.(string); (strings.HasPrefix(text, "~") || strings.Contains(text, "$")) && s.mayExpand(text) {
			ops, stores = append(ops, abi.Op{Expand: &abi.Expand{Text: text}}), append(stores, store)
		}
	})
	if len(ops) == 0 {
		return nil
	}
	unbounded := &callState{Call: s.Call} // The paths are the user's.
	replies, err := unbounded.mustDo(ctx, ops...)
	for i, reply := range replies {
		stores[i](reply.Path)
	}
	return err
}

// visitPaths calls visit with each target path in args, and a way to replace it. Validation made every container
// that it reaches, so nothing shared is changed.
func (s *callState) visitPaths(options []abi.Option, args *value.Map, visit func(v any, store func(string))) {
	for i := range options {
		option := &options[i]
		switch v := args.Value(option.Name).(type) {
		case string:
			if option.Type == abi.TypePath && !s.onController(option) {
				visit(v, func(path string) { args.Set(option.Name, path) })
			}
		case *value.Map:
			s.visitPaths(option.Options, v, visit)
		case *value.List:
			for j, item := range v.Items {
				if fields, ok := item.(*value.Map); ok && option.Elements == abi.TypeDict {
					s.visitPaths(option.Options, fields, visit)
				} else if option.Type == abi.TypeList && option.Elements == abi.TypePath {
					visit(item, func(path string) { v.Items[j] = path })
				}
			}
		}
	}
}

// under returns args with the defaults of the options that they leave out.
func (d Defaults) under(args *value.Map, options []abi.Option) (*value.Map, error) {
	all := value.NewMap(args.Len())
	for key, v := range d.Args.Named() {
		if option := argspec.Lookup(options, key); option == nil || !args.Has(option.Name) {
			all.SetAt(key, v, d.Args.KeyPos(key), d.Args.ValuePos(key))
		}
	}
	for key, v := range args.Named() {
		all.Set(key, v)
	}
	return all, d.Err
}
