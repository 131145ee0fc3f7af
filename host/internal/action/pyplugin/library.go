package pyplugin

import (
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Library is the built-in filters, tests and lookups together with those in Python. It implements jinja.Library and
// templar.Lookups. A plugin that cannot run is there all the same, and says why when it is called.
type Library struct {
	jinja.Library
	templar.Lookups
	plugins *Plugins
}

// Extend adds the Python plugins to the built-in ones.
func (p *Plugins) Extend(builtin jinja.Library, lookups templar.Lookups) *Library {
	return &Library{Library: builtin, Lookups: lookups, plugins: p}
}

// Find says what the name of a filter, a test or a lookup means. The plugin has no Path if it is built in.
func (l *Library) Find(kind Kind, name string) (plugin Plugin, exists bool, err error) {
	builtin := func(name string) (ok bool) {
		switch kind {
		case Filter:
			_, ok = l.Library.Filter(name)
		case Test:
			_, ok = l.Library.Test(name)
		default:
			_, ok = l.Lookups.Lookup(name)
		}
		return ok
	}
	f := l.plugins.find(kind, name, builtin)
	return f.Plugin, f.Path != "" || builtin(f.Name), f.err
}

// Refuse returns nil if a Python plugin may run, and else why it may not.
func (l *Library) Refuse(plugin Plugin) error { return l.plugins.Refuse(plugin) }

// Filter implements jinja.Library.
func (l *Library) Filter(name string) (jinja.Func, bool) {
	return l.function(Filter, name, l.Library.Filter)
}

// Test implements jinja.Library.
func (l *Library) Test(name string) (jinja.Func, bool) { return l.function(Test, name, l.Library.Test) }

func (l *Library) function(kind Kind, name string, builtin func(string) (jinja.Func, bool)) (jinja.Func, bool) {
	plugin, _, err := l.Find(kind, name)
	if err == nil && plugin.Path == "" {
		return builtin(plugin.Name)
	}
	return jinja.Func{Foreign: true, TakesUndefined: true, Do: func(c *jinja.Call) (any, error) {
		if err != nil {
			return nil, err
		}
		return l.plugins.use(plugin, &call{templar: templar.Of(c.Runtime), runtime: c.Runtime}, c.Args, c.Kwargs)
	}}, true
}

// Lookup implements templar.Lookups.
func (l *Library) Lookup(name string) (templar.Lookup, bool) {
	plugin, _, err := l.Find(Lookup, name)
	if err == nil && plugin.Path == "" {
		return l.Lookups.Lookup(plugin.Name)
	}
	return templar.Lookup{Run: func(c *templar.LookupCall) ([]any, error) {
		if err != nil {
			return nil, err
		}
		result, err := l.plugins.use(plugin, &call{templar: c.Templar, pos: c.Pos}, c.Terms, c.Options)
		items, _ := value.Seq(result)
		return items, err
	}}, true
}
