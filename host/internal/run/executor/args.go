package executor

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

const (
	setupModule       = "ansible.builtin.setup"
	gatherFactsModule = "ansible.builtin.gather_facts"
)

// defaultsAlsoFrom lists, for a module that stands in for others, those whose module_defaults it takes too.
var defaultsAlsoFrom = map[string]string{gatherFactsModule: setupModule}

func (a *attempt) findModule() {
	task := a.task()
	if a.module = task.Module; task.Chosen == nil {
		return
	}
	name := textOf(a.value("action", &playbook.Setting{Raw: task.Chosen, Pos: task.Chosen.Pos}))
	if a.err == nil {
		module, err := a.batch().Actions.Find(name, task.Collections, task.Chosen.Pos)
		a.module = module
		a.fail(err)
	}
}

// resolveArgs works out the arguments. One that is omitted falls back on a weaker layer.
func (a *attempt) resolveArgs() {
	task := a.task()
	layers := task.Args
	var lazy []string
	if a.module != nil && task.Defaults != nil {
		name := a.module.Name()
		layers = slices.Concat(task.Defaults.For(defaultsAlsoFrom[name]), task.Defaults.For(name), layers)
	}
	if statement, ok := a.module.(*statements.Statement); ok {
		lazy = statement.Lazy
	} else if a.module == nil {
		lazy = []string{"apply"}
	}
	if a.job.editedArgs != nil {
		layers = []any{a.job.editedArgs}
	}
	a.mergeArgs(layers, lazy)
	a.noteArgs()
}

// handOverDefaults works out the module_defaults of the modules that the task's own may hand over to.
func (a *attempt) handOverDefaults(names []string) map[string]modcall.Defaults {
	var all map[string]modcall.Defaults
	for _, name := range names {
		if layers := a.task().Defaults.For(name); len(layers) > 0 {
			if all == nil {
				all = map[string]modcall.Defaults{}
			}
			aside := *a
			aside.mergeArgs(layers, nil)
			all[name] = modcall.Defaults{Args: aside.args, Err: aside.err}
		}
	}
	return all
}

func (a *attempt) mergeArgs(layers []any, lazy []string) {
	a.args = nil
	for _, layer := range slices.Backward(layers) {
		written := a.layer(layer)
		if a.args == nil {
			a.args = value.NewMap(written.Len())
		}
		for key, raw := range written.Named() {
			if !a.args.Has(key) && a.err == nil {
				a.resolveArg(written, key, raw, slices.Contains(lazy, key))
			}
		}
	}
	if a.args == nil {
		a.args = value.NewMap(0)
	}
}

func (a *attempt) resolveArg(written *value.Map, key string, raw any, lazy bool) {
	v := raw
	if !lazy {
		var err error
		if v, err = a.templar.Resolve(raw); err != nil {
			a.fail(diag.At(written.ValuePos(key), err))
		}
	}
	if v != value.Omit {
		a.args.SetAt(key, v, written.KeyPos(key), written.ValuePos(key))
	}
}

// layer returns arguments that may be one template.
func (a *attempt) layer(raw any) *value.Map {
	if written, ok := raw.(*value.Map); ok {
		return written
	}
	v, err := a.templar.Resolve(raw)
	a.fail(err)
	args, ok := value.AsMap(v)
	if !ok && v != value.Omit && v != nil && v != "" {
		a.fail(diag.Errorf(a.task().Pos, "the arguments of %s must be a mapping, and this template gives %s", a.task().Action, value.TypeName(v)))
	}
	return args
}

// written reports whether a key stands in the task itself, and did not come out of a template.
func (a *attempt) written(key string) bool {
	inKey := func(m *value.Map) bool { return m.Has(key) }
	return value.HasMarkup(key) && slices.ContainsFunc(a.task().Args, func(layer any) bool {
		m, _ := layer.(*value.Map)
		data, _ := m.Value("data").(*value.Map)
		return inKey(m) || inKey(data)
	})
}

// environment returns the variables that the keyword environment adds on the target.
func (a *attempt) environment() map[string]string {
	var env map[string]string
	for _, item := range a.task().Get(playbook.Environment).Items() {
		v := a.resolveEnvironment(item.Raw)
		levels, isList := value.Seq(v)
		if !isList {
			levels = []any{v}
		}
		for _, level := range levels {
			entries, ok := value.AsMap(level)
			if !ok && level != nil && level != value.Omit && level != "" {
				a.fail(diag.Errorf(item.Pos, "environment must be a mapping, and this is %s", value.TypeName(level)))
			}
			for name, setting := range entries.Named() {
				if env == nil {
					env = map[string]string{}
				}
				env[name] = value.Str(setting)
				a.batch().Events.Secrets().AddLogins(setting)
			}
		}
	}
	return env
}

// resolveEnvironment leaves out, while facts are gathered, what is undefined: it often builds on those very facts.
func (a *attempt) resolveEnvironment(raw any) any {
	v, err := a.templar.Resolve(raw)
	if !templar.IsUndefined(err) || !a.gathers() {
		a.fail(err)
		return v
	}
	known := value.NewMap(0)
	entries, _ := a.templar.ResolveLoose(raw).(*value.Map)
	for name, entry := range entries.Named() {
		if value.FindUndefined(entry) == nil && entry != value.Omit {
			known.Set(name, entry)
		}
	}
	return known
}

func (a *attempt) gathers() bool {
	return a.module.Name() == setupModule || a.module.Name() == gatherFactsModule
}
