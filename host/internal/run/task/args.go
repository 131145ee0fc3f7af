package task

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// resolveArgs works out the task's arguments, over its module's defaults. kept is as in action.Call.
func (it *Item) resolveArgs(module string, traits action.Traits) (args, kept *value.Map, err error) {
	task := it.task()
	layers := task.Args
	switch edited := it.job.request.EditedArgs; {
	case edited != nil:
		layers = []any{edited}
	case task.Defaults != nil && module != "":
		layers = slices.Concat(task.Defaults.For(module), layers)
	}
	if !traits.Stores {
		args, err = it.mergeArgs(layers, traits.Lazy, it.templar.Resolve)
		return args, nil, err
	}
	kept, err = it.mergeByName(layers, nil, it.templar.KeepAs)
	return opened(it.templar, kept), kept, err
}

// opened returns a list or a map from templar.Keep as plain data.
func opened[T any](t *templar.Templar, kept T) T {
	plain, _ := t.Resolve(kept) // It holds no template, and its vaults have been opened before.
	return plain.(T)
}

// mergeArgs resolves layers of arguments, of which the last is the strongest. One that is given as omit also sets
// aside its value in the weaker layers. With an error, it returns those that it had resolved before.
func (it *Item) mergeArgs(layers []any, lazy []string, resolve func(any) (any, error)) (*value.Map, error) {
	return it.mergeByName(layers, lazy, func(_ string, raw any) (any, error) { return resolve(raw) })
}

// resolver works out the argument with a name, or with "" all of them.
type resolver func(name string, raw any) (any, error)

func (it *Item) mergeByName(layers []any, lazy []string, resolve resolver) (*value.Map, error) {
	if len(layers) == 0 {
		return value.NewMap(0), nil
	}
	var args *value.Map
	var omitted []string
	for _, layer := range slices.Backward(layers) {
		written, err := it.layer(layer, resolve)
		if args == nil {
			args = value.NewMap(written.Len())
		}
		if err != nil {
			return args, err
		}
		for key, v := range written.Named() {
			if args.Has(key) || slices.Contains(omitted, key) {
				continue
			}
			if !slices.Contains(lazy, key) {
				v, err = resolve(key, v)
			}
			switch {
			case err != nil:
				return args, diag.At(written.ValuePos(key), err)
			case v == value.Omit:
				omitted = append(omitted, key)
			default:
				args.SetAt(key, v, written.KeyPos(key), written.ValuePos(key))
			}
		}
	}
	return args, nil
}

// layer returns arguments that may be one template.
func (it *Item) layer(raw any, resolve resolver) (*value.Map, error) {
	if written, ok := raw.(*value.Map); ok {
		return written, nil
	}
	v, err := resolve("", raw)
	if err != nil {
		return nil, err
	}
	args, ok := value.AsMap(v)
	if !ok && v != value.Omit && v != nil && v != "" {
		task := it.task()
		return nil, diag.Errorf(task.Pos, "the arguments of %s must be a mapping, and this template gives %s", task.Action, value.TypeName(v))
	}
	return args, nil
}

// environment returns the variables that the keyword environment adds on the target. While facts are gathered, it
// leaves out what is undefined, since that often builds on those very facts.
func (it *Item) environment(gathering bool) (map[string]string, error) {
	var env map[string]string
	for _, setting := range it.task().Get(playbook.Environment).Items() {
		v, err := it.templar.Resolve(setting.Raw)
		if gathering && templar.IsUndefined(err) {
			v, err = definedPart(it.templar.ResolveLoose(setting.Raw)), nil
		}
		if err != nil {
			return nil, err
		}
		levels, isList := value.Seq(v)
		if !isList {
			levels = []any{v}
		}
		for _, level := range levels {
			entries, ok := value.AsMap(level)
			if !ok && level != nil && level != value.Omit && level != "" {
				return nil, diag.Errorf(setting.Pos, "environment must be a mapping, and this is %s", value.TypeName(level))
			}
			for name, entry := range entries.Named() {
				if env == nil {
					env = map[string]string{}
				}
				env[name] = value.Str(entry)
				it.job.runner.Env.Secrets.AddLogins(entry)
			}
		}
	}
	return env, nil
}

func definedPart(loose any) *value.Map {
	known := value.NewMap(0)
	entries, _ := loose.(*value.Map)
	for name, entry := range entries.Named() {
		if value.FindUndefined(entry) == nil && entry != value.Omit {
			known.Set(name, entry)
		}
	}
	return known
}
