package argspec

import (
	"encoding/json"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// FromAnsible reads the options of a role's argument spec. Keys that only document an option are passed over.
func FromAnsible(argumentSpec *value.Map) (*abi.Plugin, error) {
	var r specReader
	spec := &abi.Plugin{Options: r.options(argumentSpec)}
	return spec, r.problems.Err()
}

type specReader struct{ problems diag.List }

func (r *specReader) options(spec *value.Map) []abi.Option {
	var options []abi.Option
	for name, v := range spec.Named() {
		fields, ok := v.(*value.Map)
		if !ok && v != nil {
			r.problems.Add(diag.Errorf(spec.KeyPos(name), "the spec of %q must be a dictionary", name).
				WithHint("write its settings under it, such as type: str"))
			continue
		}
		option := r.option(name, fields)
		if option.Required && hasDefault(&option) {
			r.problems.Add(diag.Errorf(spec.KeyPos(name), "%q is required and has a default", name).
				WithHint("remove one of the two"))
		}
		options = append(options, option)
	}
	return options
}

func (r *specReader) option(name string, fields *value.Map) abi.Option {
	option := abi.Option{
		Name:     name,
		Aliases:  names(fields.Value("aliases")),
		Type:     typeOf(fields, "type"),
		Elements: typeOf(fields, "elements"),
		Required: value.Truth(fields.Value("required")),
		Secret:   value.Truth(fields.Value("no_log")),
	}
	if v := fields.Value("default"); v != nil {
		option.Default = r.encode(fields, "default", v)
	} else if value.Truth(fields.Value("apply_defaults")) && option.Type == abi.TypeDict {
		option.Default = json.RawMessage("{}")
	}
	choices := fields.Value("choices")
	if described, ok := choices.(*value.Map); ok {
		choices = value.Tuple(described.Keys())
	}
	for _, choice := range itemsOf(choices) {
		option.Choices = append(option.Choices, r.encode(fields, "choices", choice))
	}
	// As in Ansible, a fault in what an option holds does no harm while nobody sets the option.
	var inner specReader
	option.Rules = inner.rules(fields)
	if nested, ok := fields.Value("options").(*value.Map); ok {
		option.Options = inner.options(nested)
	}
	if len(inner.problems) > 0 {
		option.Unsupported = "mend its spec: " + inner.problems[0].Error()
	}
	return option
}

// typeOf passes on a type that does not exist, since that matters only once a value is converted to it.
func typeOf(fields *value.Map, key string) abi.Type {
	switch v := fields.Value(key); v {
	case nil:
		return ""
	case "jsonarg":
		return abi.TypeJSON
	default:
		return abi.Type(value.Str(v))
	}
}

func (r *specReader) rules(fields *value.Map) abi.Rules {
	groups := func(key string) (all [][]string) {
		for _, group := range itemsOf(fields.Value(key)) {
			all = append(all, names(group))
		}
		return all
	}
	rules := abi.Rules{
		MutuallyExclusive: groups("mutually_exclusive"),
		RequiredTogether:  groups("required_together"),
		RequiredOneOf:     groups("required_one_of"),
		RequiredBy:        map[string][]string{},
	}
	for _, rule := range itemsOf(fields.Value("required_if")) {
		parts := itemsOf(rule)
		if len(parts) < 3 {
			r.problems.Add(diag.Errorf(fields.KeyPos("required_if"), "a required_if rule is incomplete").
				WithHint("write it as [option, value, [what that requires]]"))
			continue
		}
		rules.RequiredIf = append(rules.RequiredIf, abi.RequiredIf{
			Option:   value.Str(parts[0]),
			Value:    r.encode(fields, "required_if", parts[1]),
			Requires: names(parts[2]),
			Any:      len(parts) > 3 && value.Truth(parts[3]),
		})
	}
	requiredBy, _ := fields.Value("required_by").(*value.Map)
	for name, required := range requiredBy.Named() {
		rules.RequiredBy[name] = names(required)
	}
	return rules
}

func (r *specReader) encode(fields *value.Map, key string, v any) json.RawMessage {
	text, err := value.AppendJSON(nil, v, value.JSONOptions{})
	if err != nil {
		r.problems.Add(diag.At(fields.KeyPos(key), err))
	}
	return text
}

// itemsOf returns the items of a list. Any other value but null stands for a list of one.
func itemsOf(v any) []any {
	if items, ok := value.Seq(v); ok || v == nil {
		return items
	}
	return []any{v}
}

func names(v any) []string {
	var all []string
	for _, item := range itemsOf(v) {
		all = append(all, value.Str(item))
	}
	return all
}
