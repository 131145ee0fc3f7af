package argspec

import (
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// failRule reports a problem with a whole level of arguments, and says which level if it is nested.
func (c *checker) failRule(at place, format string, args ...any) {
	problem := at.errorf(format, args...)
	if len(at.parents) > 0 {
		problem.Msg += " found in " + strings.Join(at.parents, " -> ")
	}
	c.report(problem)
}

// exclusions checks the rule that defaults take no part in.
func (c *checker) exclusions(at place, rules *abi.Rules, given []string) {
	for _, group := range rules.MutuallyExclusive {
		if set, _ := split(group, func(name string) bool { return slices.Contains(given, name) }); len(set) > 1 {
			c.failRule(at, "%s are mutually exclusive: give only one", strings.Join(set, " and "))
		}
	}
}

// requirements checks the other rules. As in Ansible, a default counts as set, and so does null but for required_by.
func (c *checker) requirements(at place, rules *abi.Rules, values *value.Map) {
	for _, group := range rules.RequiredTogether {
		if set, unset := split(group, values.Has); len(set) > 0 && len(unset) > 0 {
			c.failRule(at, "%s must be given together with %s", strings.Join(unset, ", "), strings.Join(set, ", "))
		}
	}
	for _, group := range rules.RequiredOneOf {
		if !slices.ContainsFunc(group, values.Has) {
			c.failRule(at, "one of the following is required: %s", strings.Join(group, ", "))
		}
	}
	for _, rule := range rules.RequiredIf {
		v, found := values.Get(rule.Option)
		if !found || !value.Equal(v, literal(rule.Value)) {
			continue
		}
		switch set, unset := split(rule.Requires, values.Has); {
		case rule.Any && len(set) == 0:
			c.failRule(at, "%s is %s, which requires one of: %s", rule.Option, value.Str(v), strings.Join(unset, ", "))
		case !rule.Any && len(unset) > 0:
			c.failRule(at, "%s is %s, which requires: %s", rule.Option, value.Str(v), strings.Join(unset, ", "))
		}
	}
	if len(rules.RequiredBy) == 0 {
		return
	}
	hasValue := func(name string) bool { return values.Value(name) != nil }
	for _, name := range slices.Sorted(maps.Keys(rules.RequiredBy)) {
		if _, unset := split(rules.RequiredBy[name], hasValue); hasValue(name) && len(unset) > 0 {
			c.failRule(at, "%s requires: %s", name, strings.Join(unset, ", "))
		}
	}
}

func split(names []string, isSet func(string) bool) (set, unset []string) {
	for _, name := range names {
		if isSet(name) {
			set = append(set, name)
		} else {
			unset = append(unset, name)
		}
	}
	return set, unset
}

// choose checks a converted value, or each item of a list, against the option's choices.
func (c *checker) choose(at place, option *abi.Option, v any) any {
	if len(option.Choices) == 0 {
		return v
	}
	choices := make([]any, len(option.Choices))
	for i, choice := range option.Choices {
		choices[i] = literal(choice)
	}
	items, isList := value.Seq(v)
	if !isList {
		v = spellBoolean(v, choices)
		items = []any{v}
	}
	for _, item := range items {
		if slices.ContainsFunc(choices, func(choice any) bool { return value.Equal(choice, item) }) {
			continue
		}
		words := make([]string, len(choices))
		for i, choice := range choices {
			words[i] = value.Str(choice)
		}
		problem := at.errorf("%s must be one of %s, not %s",
			at.dotted(option.Name), strings.Join(words, ", "), describe(item, at.secret))
		if !at.secret {
			problem = problem.Suggest(value.Str(item), words)
		}
		c.report(problem)
		break
	}
	return v
}

// spellBoolean undoes YAML's reading of a choice such as yes: that became true, and then the string "True". If
// exactly one choice means the same, it is the one that the user wrote.
func spellBoolean(v any, choices []any) any {
	if v != "True" && v != "False" {
		return v
	}
	var alike []any
	for _, choice := range choices {
		if meaning, ok := value.Boolean(choice); ok && meaning == (v == "True") {
			alike = append(alike, choice)
		}
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return v
}

// Refused reports the unsupported options that raw arguments set, so that a run can stop before it changes anything.
// A template may yet give the default or omit, so it is left to Validate.
func Refused(spec *abi.Plugin, rawArgs *value.Map) error {
	var problems diag.List
	refuse(&problems, fqcn.Last(spec.Name), "", spec.Options, rawArgs)
	return problems.Err()
}

func refuse(problems *diag.List, plugin, prefix string, options []abi.Option, args *value.Map) {
	for name, v := range args.Named() {
		option := Lookup(options, name)
		if option == nil {
			continue
		}
		if option.Unsupported != "" && !value.IsRaw(v) && !isDefault(option, v) {
			problems.Add(unsupported(place{pos: args.KeyPos(name), secret: option.Secret}, plugin, prefix+name, option))
		}
		for _, item := range itemsOf(v) {
			if fields, ok := item.(*value.Map); ok {
				refuse(problems, plugin, prefix+name+".", option.Options, fields)
			}
		}
	}
}

func unsupported(at place, plugin, name string, option *abi.Option) *diag.Error {
	return at.errorf("the parameter %q of %s is not supported", name, plugin).WithHint("%s", option.Unsupported)
}

// isDefault reports whether v asks for no more than leaving the option out would.
func isDefault(option *abi.Option, v any) bool {
	if v == nil {
		return true
	}
	if !hasDefault(option) {
		return false
	}
	given, err := convertOption(option, v)
	standard, _ := convertOption(option, literal(option.Default))
	return err == nil && value.Equal(given, standard)
}
