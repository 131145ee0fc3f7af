package playbook

import (
	"iter"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Setting is a keyword's raw value. That of an inherited keyword may be null.
type Setting struct {
	Raw any
	Pos diag.Pos
	// Outer is the same keyword further out, if it is set there.
	Outer *Setting
}

func settingOf(m *value.Map, key string) *Setting {
	raw := m.Value(key)
	if raw == nil {
		return nil
	}
	return &Setting{Raw: raw, Pos: m.ValuePos(key)}
}

// Items returns the entries of a keyword that takes one value or a list, those of outer levels first.
func (s *Setting) Items() []Setting {
	if s == nil {
		return nil
	}
	items := s.Outer.Items()
	list, ok := s.Raw.(*value.List)
	if !ok {
		return append(items, Setting{Raw: s.Raw, Pos: s.Pos})
	}
	for i, item := range list.Items {
		items = append(items, Setting{Raw: item, Pos: list.Pos(i).Or(s.Pos)})
	}
	return items
}

// Context is what a task inherits, its own keywords included. Tasks that set nothing share one.
type Context struct {
	settings [keywordCount]*Setting

	// Role is the innermost role, or nil.
	Role *Role
	// Collections are searched for short names.
	Collections []string
	// Vars holds the vars of blocks, imports and the task, and Params those of includes. The last wins.
	Vars, Params []*value.Map
	// Defaults holds module_defaults by the modules' full names. Inner levels have replaced outer ones.
	Defaults *ModuleDefaults

	play *Play
	// files lists the task files that led here. Those from the index imports on are joined by imports alone.
	files   []string
	imports int
	trail   *trail
	// inHandlers is set under a list of handlers.
	inHandlers bool
}

// Get returns the innermost setting of a keyword, or nil.
func (c *Context) Get(k Keyword) *Setting { return c.settings[k] }

// Settings yields the innermost setting of each keyword that is set.
func (c *Context) Settings() iter.Seq2[Keyword, *Setting] {
	return func(yield func(Keyword, *Setting) bool) {
		for k, s := range c.settings {
			if s != nil && !yield(Keyword(k), s) {
				return
			}
		}
	}
}

func (c *Context) clone() *Context {
	inner := *c
	inner.Vars, inner.Params, inner.files = slices.Clip(c.Vars), slices.Clip(c.Params), slices.Clip(c.files)
	return &inner
}

func (c *Context) set(k Keyword, raw any, pos diag.Pos) {
	c.settings[k] = &Setting{Raw: raw, Pos: pos, Outer: c.settings[k]}
}

// ModuleDefaults holds one level's module_defaults.
type ModuleDefaults struct {
	outer *ModuleDefaults
	// modules has the entries for single modules, and groups those for action groups.
	modules map[string]any
	groups  []groupDefaults
}

type groupDefaults struct {
	name    string
	members []string
	args    any
}

// For returns the default arguments of a module in layers, weakest first.
func (d *ModuleDefaults) For(module string) []any {
	var layers []any
	var own any
	var seen []string
	for ; d != nil; d = d.outer {
		if own == nil {
			own = d.modules[module]
		}
		for _, group := range slices.Backward(d.groups) {
			if !slices.Contains(seen, group.name) && slices.Contains(group.members, module) {
				layers = slices.Insert(layers, 0, group.args)
			}
			seen = append(seen, group.name)
		}
	}
	if own != nil {
		layers = append(layers, own)
	}
	return layers
}
