package wasmplugin

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Library is other filters, tests and lookups with those in Wasm on top. It implements jinja.Library and
// templar.Lookups. A plugin that may not run is there all the same, and says why when it is called.
type Library struct {
	library jinja.Library
	lookups templar.Lookups
	plugins *Plugins
}

// Extend adds the Wasm plugins to others.
func (p *Plugins) Extend(library jinja.Library, lookups templar.Lookups) *Library {
	return &Library{library, lookups, p}
}

// Has reports whether a name leads to a Wasm file, even one that cannot be used.
func (p *Plugins) Has(kind abi.Kind, name string) bool {
	found, err := p.Find(kind, name)
	return found != nil || err != nil
}

// Filter implements jinja.Library.
func (l *Library) Filter(name string) (jinja.Func, bool) {
	if !l.plugins.Has(abi.KindFilter, name) {
		return l.library.Filter(name)
	}
	return l.plugins.function(key{abi.KindFilter, name}), true
}

// Test implements jinja.Library.
func (l *Library) Test(name string) (jinja.Func, bool) {
	if !l.plugins.Has(abi.KindTest, name) {
		return l.library.Test(name)
	}
	return l.plugins.function(key{abi.KindTest, name}), true
}

// FilterNames implements jinja.Library.
func (l *Library) FilterNames() []string { return l.names(abi.KindFilter, l.library.FilterNames()) }

// TestNames implements jinja.Library.
func (l *Library) TestNames() []string { return l.names(abi.KindTest, l.library.TestNames()) }

// Names implements templar.Lookups.
func (l *Library) Names() []string { return l.names(abi.KindLookup, l.lookups.Names()) }

func (l *Library) names(kind abi.Kind, others []string) []string {
	all := slices.Concat(others, l.plugins.Registry.Names(kind))
	slices.Sort(all)
	return slices.Compact(all)
}

// function takes undefined values, so that a plugin which is refused says so even for those.
func (p *Plugins) function(k key) jinja.Func {
	open := func() (jinja.Resource, error) {
		found, err := p.permitted(k.kind, k.name)
		if err != nil {
			return nil, err
		}
		return p.open(found)
	}
	return jinja.Func{Foreign: true, TakesUndefined: true, TakesMarks: true, Do: func(c *jinja.Call) (any, error) {
		if len(c.Args) == 0 {
			return nil, errors.New("it has no value to work on")
		}
		held, done, err := jinja.Hold(c.Runtime, k, open)
		if err != nil {
			return nil, err
		}
		defer done()
		warn := func(w diag.Warning) { templar.Of(c.Runtime).Warn().At(w.Pos, "%s", w.Msg) }
		return held.(*session).call(p.context(), Call{Value: c.Args[0], Positional: c.Args[1:], Args: c.Kwargs, Warn: warn})
	}}
}

// Lookup implements templar.Lookups.
func (l *Library) Lookup(name string) (templar.Lookup, bool) {
	p := l.plugins
	if !p.Has(abi.KindLookup, name) {
		return l.lookups.Lookup(name)
	}
	return templar.Lookup{TakesVaulted: true, Run: func(c *templar.LookupCall) ([]any, error) {
		found, err := p.permitted(abi.KindLookup, name)
		if err != nil {
			return nil, err
		}
		result, err := p.Run(p.context(), found, Call{
			Value: value.NewList(c.Terms...), Args: c.Options, SearchPath: p.searchPath(c.Templar),
			Pos: c.Pos, Warn: c.Templar.Warn(), NoteRead: c.Templar.NoteRead,
		})
		items, _ := value.Seq(result)
		return items, err
	}}, true
}

func (p *Plugins) searchPath(t *templar.Templar) []string {
	// The engine sets both variables, to plain values.
	given, _, _ := t.Var("ansible_search_path")
	dirs, _ := value.Seq(given)
	if dir, _, _ := t.Var("playbook_dir"); dir != nil && len(dirs) == 0 {
		dirs = []any{dir}
	}
	if len(dirs) == 0 {
		return []string{p.Config.Dir()}
	}
	path := make([]string, len(dirs))
	for i, dir := range dirs {
		path[i] = value.Str(dir)
	}
	return path
}

// FindInventory implements inventory.Options.Wasm.
func (p *Plugins) FindInventory(name string, warn diag.Warn) (inventory.Wasm, error) {
	found, err := p.permitted(abi.KindInventory, name)
	if found == nil {
		return nil, err
	}
	return func(path string, document *value.Map, t *templar.Templar) (*value.Map, error) {
		args, err := sourceOptions(document, t)
		if err != nil {
			return nil, err
		}
		result, err := p.Run(p.context(), found, Call{
			Args: args, SearchPath: []string{filepath.Dir(path)}, Pos: document.ValuePos("plugin"), Warn: warn,
		})
		if err != nil {
			return nil, err
		}
		return asScriptOutput(result.(*value.Map)), nil
	}, nil
}
