package lookups

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// merger joins the lists or dictionaries of the variables whose names fit a pattern.
type merger struct {
	*call
	patternType, override string
}

// ownVariables shows the current host's variables as hostvars shows another's.
type ownVariables struct{ *call }

func (v ownVariables) Names() []string                { return v.t.Names() }
func (v ownVariables) Lookup(name string) (any, bool) { return v.t.Value(name) }

func mergeVariables(c *call) ([]any, error) {
	m := &merger{
		call:        c,
		patternType: c.mergeSetting("pattern_type", "regex", "prefix", "suffix"),
		override:    c.mergeSetting("override", "error", "warn", "ignore"),
	}
	scopes, err := m.scopes()
	if err != nil {
		return nil, err
	}
	return c.eachText(func(pattern string) ([]any, error) {
		merged := c.options.Value("initial_value")
		for _, scope := range scopes {
			merged, err = m.mergeScope(merged, scope, pattern)
			if err != nil {
				return nil, err
			}
		}
		return []any{merged}, nil
	})
}

// mergeSetting is choice for an option that the environment or ansible.cfg may set too.
func (c *call) mergeSetting(name string, choices ...string) string {
	text, found := c.Config.Env("ANSIBLE_MERGE_VARIABLES_" + strings.ToUpper(name))
	if !found {
		text, found = c.Config.Ini("merge_variables_lookup", name)
	}
	if found && c.options.Value(name) == nil {
		_ = c.set(name, text, []string{name}) // The name is known.
	}
	return c.choice(name, choices...)
}

// scopes returns the variables of each host in the option groups, or without it those of the current host.
func (m *merger) scopes() (scopes []value.Mapping, err error) {
	groups := m.list("groups")
	if len(groups) == 0 {
		return []value.Mapping{ownVariables{m.call}}, nil
	}
	found, _ := m.t.Value("hostvars")
	hostvars, ok := found.(value.Mapping)
	if !ok {
		return nil, fmt.Errorf("the groups %s cannot be read here, since hostvars is undefined", strings.Join(groups, ", "))
	}
	for _, host := range hostvars.Names() {
		found, _ := hostvars.Lookup(host)
		scope, ok := found.(value.Mapping)
		if !ok {
			continue
		}
		groupNames, _ := scope.Lookup("group_names")
		own, _ := value.Seq(groupNames)
		if slices.ContainsFunc(groups, func(group string) bool { return group == "all" || slices.Contains(texts(own), group) }) {
			scopes = append(scopes, scope)
		}
	}
	return scopes, nil
}

func (m *merger) mergeScope(merged any, scope value.Mapping, pattern string) (any, error) {
	for _, name := range slices.Sorted(slices.Values(scope.Names())) {
		fits, err := m.fits(name, pattern)
		if err != nil {
			return nil, err
		}
		if !fits {
			continue
		}
		v, _ := scope.Lookup(name)
		if missing, undefined := v.(*value.Undefined); undefined {
			return nil, missing
		}
		merged, err = m.mergeVariable(merged, name, v)
		if err != nil {
			return nil, err
		}
	}
	return merged, nil
}

func (m *merger) fits(name, pattern string) (bool, error) {
	switch m.patternType {
	case "prefix":
		return strings.HasPrefix(name, pattern), nil
	case "suffix":
		return strings.HasSuffix(name, pattern), nil
	}
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, fmt.Errorf("%q is not a regular expression: %w", pattern, err)
	}
	match, err := re.Search(name)
	return match != nil, err
}

func (m *merger) mergeVariable(merged any, name string, v any) (any, error) {
	switch kind := containerKind(v); {
	case kind == "":
		return nil, fmt.Errorf("only lists and dictionaries can be merged, and %s is of the type %s", name, value.TypeName(v))
	case merged == nil:
		return v, nil
	case kind != containerKind(merged):
		return nil, fmt.Errorf("%s is a %s, and cannot be merged with what came before it, which is of the type %s", name, kind, value.TypeName(merged))
	}
	return m.merge(merged, v, name)
}

func containerKind(v any) string {
	switch v.(type) {
	case *value.Map, value.Mapping:
		return "dictionary"
	case *value.List:
		return "list"
	}
	return ""
}

// merge changes neither value, since both belong to variables. The path names the later one in messages.
func (m *merger) merge(earlier, later any, path string) (any, error) {
	switch kind := containerKind(later); {
	case kind == "" || kind != containerKind(earlier):
		return later, m.overridden(earlier, later, path)
	case kind == "list":
		return value.NewList(slices.Concat(earlier.(*value.List).Items, later.(*value.List).Items)...), nil
	}
	base, _ := value.AsMap(earlier)
	more, _ := value.AsMap(later)
	merged := base.Clone()
	for key, v := range more.All() {
		if old, taken := merged.GetKey(key); taken {
			var err error
			v, err = m.merge(old, v, path+"."+value.Str(key))
			if err != nil {
				return nil, err
			}
		}
		merged.Set(key, v)
	}
	return merged, nil
}

// overridden names no value, since either may be a secret.
func (m *merger) overridden(earlier, later any, path string) error {
	switch {
	case m.override == "ignore" || value.Equal(earlier, later):
	case m.override == "warn":
		m.Warn.At(m.pos, "merge_variables: %s overrides an earlier value", path)
	default:
		return fmt.Errorf("%s would override an earlier value; override='warn' or 'ignore' allows that", path)
	}
	return nil
}
