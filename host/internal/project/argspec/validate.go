// Package argspec checks and converts arguments against the options that a plugin or a role declares.
package argspec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Result is what Validate found. Secrets is filled in even when it fails, so that the error can be redacted.
type Result struct {
	// Args holds each option under its own name, converted. One that has no value and no default is absent.
	Args *value.Map
	// Given names the top-level options whose values came from the arguments, and not from a default.
	Given    []string
	Secrets  []string
	Warnings []string
}

// Validate checks the final values args against spec. The name is what messages call the plugin, and pos is where
// they point when an argument has no position of its own. An error is a diag.List.
func Validate(name string, spec *abi.Plugin, args *value.Map, pos diag.Pos) (Result, error) {
	c := &checker{name: name}
	c.Args, c.Given = c.mapping(place{pos: pos}, spec.Options, &spec.Rules, args)
	return c.Result, c.problems.Err()
}

// Convert checks and converts a single value. A nil result means that the option has no value.
func Convert(option *abi.Option, v any) (any, error) {
	c := &checker{name: option.Name}
	converted := c.option(place{}, option, v)
	return converted, c.problems.Err()
}

// Default returns an option's converted default, or nil if it has none.
func Default(option *abi.Option) (any, error) {
	return Convert(option, literal(option.Default))
}

// Problems returns the message of each separate problem in an error from Validate.
func Problems(err error) []string {
	var problems diag.List
	problems.Add(err)
	messages := make([]string, len(problems))
	for i, problem := range problems {
		messages[i] = problem.Msg
	}
	return messages
}

// Lookup returns the option that answers to a name or an alias, or nil.
func Lookup(options []abi.Option, name string) *abi.Option {
	for i := range options {
		if options[i].Name == name || slices.Contains(options[i].Aliases, name) {
			return &options[i]
		}
	}
	return nil
}

type checker struct {
	Result
	name     string
	problems diag.List
}

// place is where in the arguments the checker is.
type place struct {
	// parents are the options that enclose this place, outermost first.
	parents []string
	pos     diag.Pos
	secret  bool
}

// dotted returns the full name of an option at p.
func (p place) dotted(name string) string {
	return strings.Join(append(slices.Clip(p.parents), name), ".")
}

// errorf returns a problem at p. A secret's line is not quoted.
func (p place) errorf(format string, args ...any) *diag.Error {
	if p.secret {
		p.pos = p.pos.Unquoted()
	}
	return diag.Errorf(p.pos, format, args...)
}

func (c *checker) report(problem *diag.Error) { c.problems = append(c.problems, problem) }

// mapping checks one level of arguments. It returns them converted, and the names of the options that were given.
func (c *checker) mapping(at place, options []abi.Option, rules *abi.Rules, args *value.Map) (*value.Map, []string) {
	c.unknown(at, options, args)
	values := value.NewMap(len(options))
	var given, missing []string
	for i := range options {
		option, here := &options[i], at
		key, found := c.key(at, option, args)
		v := args.Value(key)
		switch {
		case found:
			given = append(given, option.Name)
			here.pos = args.KeyPos(key).Or(at.pos)
			c.noteSecret(at.secret || option.Secret, v)
		case hasDefault(option):
			v = literal(option.Default)
		case option.Required:
			missing = append(missing, option.Name)
			continue
		default:
			continue
		}
		values.Set(option.Name, c.option(here, option, v))
	}
	if len(missing) > 0 {
		c.failRule(at, "%s", lacking(missing, options))
	}
	c.exclusions(at, rules, given)
	c.requirements(at, rules, values)
	for _, name := range given {
		if values.Value(name) == nil {
			values.Delete(name)
		}
	}
	return values, given
}

// lacking words the absence of required options as playbooks match it. That differs for the modules that carry files
// between the controller and the target.
func lacking(missing []string, options []abi.Option) string {
	switch {
	case !slices.ContainsFunc(options, func(o abi.Option) bool { return o.Controller != nil }):
		return "missing required arguments: " + strings.Join(slices.Sorted(slices.Values(missing)), ", ")
	case len(missing) == 1:
		return missing[0] + " is required"
	}
	return strings.Join(missing, " and ") + " are required"
}

func (c *checker) unknown(at place, options []abi.Option, args *value.Map) {
	for key := range args.All() {
		name := value.Str(key)
		if Lookup(options, name) != nil {
			continue
		}
		var names, spellings []string
		for i := range options {
			names = append(names, options[i].Name)
			spellings = append(append(spellings, options[i].Name), options[i].Aliases...)
		}
		slices.Sort(names)
		here := at
		here.pos = args.KeyPos(key).Or(at.pos)
		problem := here.errorf("%s has no parameter %q", c.name, at.dotted(name))
		if len(names) > 0 {
			problem = problem.WithHint("its parameters are %s", strings.Join(names, ", ")).Suggest(name, spellings)
		}
		c.report(problem)
	}
}

// key returns the name under which args holds an option. As in Ansible, the last alias that is set wins.
func (c *checker) key(at place, option *abi.Option, args *value.Map) (key string, found bool) {
	key, found = option.Name, args.Has(option.Name)
	for _, alias := range option.Aliases {
		if !args.Has(alias) {
			continue
		}
		if found {
			c.noteSecret(at.secret || option.Secret, args.Value(key))
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s got both %s and its alias %s, and uses %[3]s",
				c.name, at.dotted(key), at.dotted(alias)))
		}
		key, found = alias, true
	}
	return key, found
}

// option converts and checks one value. A value that fails comes back as it was.
func (c *checker) option(at place, option *abi.Option, v any) any {
	at.secret = at.secret || option.Secret
	name := at.dotted(option.Name)
	if option.Unsupported != "" && !isDefault(option, v) {
		c.report(unsupported(at, c.name, name, option))
		return v
	}
	if v == nil && !option.Required && !hasDefault(option) {
		return c.choose(at, option, nil)
	}
	converted, err := convertOption(option, v)
	if wrong, ok := errors.AsType[*mismatch](err); ok {
		c.report(at.errorf("%s must %s, not %s", name, wrong.want, describe(wrong.got, at.secret)))
		return v
	} else if err != nil {
		c.report(at.errorf("%s: %w", name, err))
		return v
	}
	if !value.Equal(converted, v) && !value.Equal(v, literal(option.Default)) {
		c.noteSecret(at.secret, converted)
	}
	return c.nested(at, option, c.choose(at, option, converted))
}

// nested checks the keys of a dict, or of each dict in a list.
func (c *checker) nested(at place, option *abi.Option, v any) any {
	if len(option.Options) == 0 {
		return v
	}
	at.parents = append(slices.Clip(at.parents), option.Name)
	check := func(item any) any {
		if fields, ok := item.(*value.Map); ok {
			item, _ = c.mapping(at, option.Options, &option.Rules, fields)
		}
		return item
	}
	list, ok := v.(*value.List)
	switch {
	case !ok:
		return check(v)
	case option.Elements != abi.TypeDict:
		return v
	}
	checked := value.NewList()
	for _, item := range list.Items {
		checked.Append(check(item))
	}
	return checked
}

// noteSecret records every scalar in v, except those that would hide words such as true everywhere.
func (c *checker) noteSecret(secret bool, v any) {
	if !secret {
		return
	}
	if items, ok := value.Seq(v); ok {
		for _, item := range items {
			c.noteSecret(true, item)
		}
		return
	}
	switch v := v.(type) {
	case nil, bool, *value.Undefined, value.Omitted:
	case *value.Map:
		for _, item := range v.All() {
			c.noteSecret(true, item)
		}
	default:
		if text := value.Str(v); text != "" && !slices.Contains(c.Secrets, text) {
			c.Secrets = append(c.Secrets, text)
		}
	}
}

// describe names a value in a message: a short scalar as itself, and anything else by its type.
func describe(v any, secret bool) string {
	const longestQuote = 80
	if v == nil {
		return "null"
	}
	_, isList := value.Seq(v)
	_, isMap := v.(*value.Map)
	if text := value.Repr(v); !secret && !isList && !isMap && len(text) <= longestQuote {
		return text
	}
	return "the " + value.TypeName(v) + " that was given"
}

// literal returns the value of JSON from a manifest, which was checked when the manifest was read.
func literal(text []byte) any {
	if len(text) == 0 {
		return nil
	}
	v, _ := value.ParseJSON(text)
	return v
}

func hasDefault(option *abi.Option) bool {
	return len(option.Default) > 0 && string(option.Default) != "null"
}
