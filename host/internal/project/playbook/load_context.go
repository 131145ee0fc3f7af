package playbook

import (
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/collection"
)

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// CheckVariableName returns an error unless templates could name a variable so.
func CheckVariableName(name any, pos diag.Pos) error {
	text, _ := name.(string)
	if identifier.MatchString(text) && !slices.Contains([]string{"true", "false", "none", "True", "False", "None", "not"}, text) {
		return nil
	}
	return diag.Errorf(pos, "%s is not a valid variable name", value.Repr(name)).
		WithHint("use ASCII letters, digits and underscores, and don't start with a digit")
}

// inherit returns the context inside a level that has the keywords of source. It leaves out vars, whose meaning
// depends on the level, and says nothing about keys that are no keywords there.
func (l *loading) inherit(outer *Context, source *value.Map, place level) *Context {
	ctx := outer
	edit := func() *Context {
		if ctx == outer {
			ctx = outer.clone()
		}
		return ctx
	}
	if s := settingOf(source, "collections"); s != nil {
		edit().Collections = l.collections(s, ownCollection(outer))
	}
	for name, raw := range source.Named() {
		known := keywords[name]
		if known.places&place == 0 || raw == nil && !known.stored.replaces() {
			continue
		}
		pos := source.ValuePos(name)
		if raw == "" && known.stored == Debugger {
			raw = nil
		}
		if !known.stored.waitsUntilReached() || known.stored == own && place == onPlay {
			l.fail(CheckValue(name, raw, pos))
		}
		if known.stored != own {
			edit().set(known.stored, raw, pos)
		} else if name == "module_defaults" {
			edit().Defaults = l.moduleDefaults(settingOf(source, name), outer.Defaults)
		}
	}
	return ctx
}

// withVars is inherit for a level whose vars rank as those of a block.
func (l *loading) withVars(outer *Context, source *value.Map, place level) *Context {
	ctx := l.inherit(outer, source, place)
	if vars := l.vars(source); vars.Len() > 0 {
		ctx = ctx.clone()
		ctx.Vars = append(ctx.Vars, vars)
	}
	return ctx
}

func (l *loading) vars(source *value.Map) *value.Map {
	raw := source.Value("vars")
	vars, ok := raw.(*value.Map)
	if !ok && raw != nil {
		l.failf(source.ValuePos("vars"), "vars must be a mapping, and this is %s", describe(raw)).
			hint(`write each variable as "name: value", without a dash`)
	}
	for name := range vars.All() {
		l.fail(CheckVariableName(name, vars.KeyPos(name)))
	}
	return vars
}

func ownCollection(ctx *Context) string {
	if ctx.Role != nil && ctx.Role.Collection != "" {
		return ctx.Role.Collection
	}
	return collection.Holding(ctx.play.Dir)
}

// collections returns the names in a collections keyword, after the one that holds the role or playbook.
func (l *loading) collections(s *Setting, first string) []string {
	var names []string
	if first != "" {
		names = append(names, first)
	}
	for _, item := range s.Items() {
		name, ok := item.Raw.(string)
		if !ok {
			l.Warn.At(item.Pos, "collections takes plain names, not templates; this one is left out")
			continue
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (l *loading) moduleDefaults(s *Setting, outer *ModuleDefaults) *ModuleDefaults {
	defaults := &ModuleDefaults{outer: outer, modules: map[string]any{}}
	for _, item := range s.Items() {
		entries, ok := item.Raw.(*value.Map)
		if !ok {
			l.failf(item.Pos, "module_defaults must be a mapping of modules' names, and this is %s", describe(item.Raw)).
				hint("only the arguments may be templates")
		}
		for name, args := range entries.Named() {
			if args == nil {
				args = value.NewMap(0)
			}
			pos := entries.KeyPos(name)
			if group, ok := strings.CutPrefix(name, "group/"); ok {
				defaults.groups = append(defaults.groups, groupDefaults{group, l.groupMembers(group, pos), args})
			} else if module, err := l.Modules.Find(name, nil, pos); module != nil {
				defaults.modules[module.Name()] = args
			} else {
				l.fail(err)
			}
		}
	}
	return defaults
}

func (l *loading) groupMembers(group string, pos diag.Pos) []string {
	members, err := l.Collections.Group(group, pos)
	l.fail(err)
	for i, name := range members {
		if module, _ := l.Modules.Find(name, nil, pos); module != nil {
			members[i] = module.Name()
		}
	}
	return members
}

// onlyKeywords reports each key of source that is no keyword of its level.
func (l *loading) onlyKeywords(source *value.Map, place level) {
	for name := range source.Named() {
		if keywords[name].places&place == 0 {
			l.unknownKeyword(source, name, place)
		}
	}
}

func (l *loading) unknownKeyword(source *value.Map, name string, place level) {
	problem := l.failf(source.KeyPos(name), "%s has no keyword %q", levelNames[place&^onHandler], name)
	switch elsewhere := keywords[name].places; {
	case place&onInclude != 0 && elsewhere&onBlock != 0:
		problem.hint("put it under the include's apply, or on a block around the include")
	case elsewhere&onTask != 0 && place&onTask == 0:
		problem.hint("it belongs on a task; check the indentation")
	case elsewhere == onHandler:
		problem.hint("it belongs on a handler")
	case elsewhere == onPlay:
		problem.hint("it belongs on a play; check the indentation")
	case elsewhere == onBlock:
		problem.hint("it belongs beside block; check the indentation")
	case name == "sudo" || name == "sudo_user" || name == "su":
		problem.hint("use become and become_user")
	default:
		problem.suggest(name, keywordNames(place))
	}
}
