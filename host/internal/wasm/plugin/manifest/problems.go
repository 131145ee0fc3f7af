package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

var types = []abi.Type{
	abi.TypeString, abi.TypePath, abi.TypeBool, abi.TypeInt, abi.TypeFloat, abi.TypeList, abi.TypeDict, abi.TypeRaw,
	abi.TypeJSON, abi.TypeBytes, abi.TypeBits,
}

// Problems lists what keeps the engine from using a plugin as its manifest describes it.
func Problems(p *abi.Plugin) []string {
	c := &checker{plugin: p}
	for _, name := range append([]string{p.Name}, p.Aliases...) {
		if !validName(name) {
			c.add("the name %q must be a word, or namespace.collection.word, of letters, digits, _ and -", name)
		}
	}
	kind := kinds.Of(p.Kind)
	if kind == nil {
		oneOf(c, "kind", string(p.Kind), kinds.Names())
		return c.problems
	}
	for _, capability := range p.Capabilities {
		oneOf(c, "capability", capability, kinds.Capabilities())
		if slices.Contains(kinds.Capabilities(), capability) && !slices.Contains(kind.Capabilities, capability) {
			c.add("a %s cannot have the capability %s", p.Kind, capability)
		}
	}
	names := c.options(p.Options, p.Rules)
	c.traits(names)
	if p.Module.FreeForm != "" {
		c.exist(names, "free_form", p.Module.FreeForm)
	}
	if kind.OptionsAreVariables {
		c.variables()
	}
	if kind.Problems != nil {
		c.problems = append(c.problems, kind.Problems(p)...)
	}
	return c.problems
}

func validName(name string) bool {
	parts := strings.Split(name, ".")
	return len(parts) != 2 && !slices.ContainsFunc(parts, func(part string) bool {
		return part == "" || strings.ContainsFunc(part, func(r rune) bool {
			return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
		})
	})
}

type checker struct {
	plugin   *abi.Plugin
	problems []string
}

func (c *checker) add(format string, args ...any) {
	c.problems = append(c.problems, fmt.Sprintf(format, args...))
}

func oneOf[T ~string](c *checker, what string, given T, known []T) {
	if !slices.Contains(known, given) {
		c.add("%q is not a %s; there are %v", given, what, known)
	}
}

// variables checks options that are play variables, which must not reach beyond the plugin's own.
func (c *checker) variables() {
	prefix := fqcn.Last(c.plugin.Name) + "_"
	for _, o := range c.plugin.Options {
		if o.Secret {
			c.add("the option %s cannot be secret, because a %s sees no secrets", o.Name, c.plugin.Kind)
		}
		for _, name := range append([]string{o.Name}, o.Aliases...) {
			if !strings.HasPrefix(name, prefix) {
				c.add("the option %s is a play variable, so its name must start with %s", name, prefix)
			}
		}
	}
}

// options checks one level of options, and returns their names and aliases.
func (c *checker) options(options []abi.Option, rules abi.Rules) map[string]bool {
	names := map[string]bool{}
	for _, o := range options {
		for _, name := range append([]string{o.Name}, o.Aliases...) {
			if name == "" {
				c.add("an option has no name")
			} else if names[name] {
				c.add("two options answer to %q", name)
			}
			names[name] = true
		}
	}
	for i := range options {
		c.option(&options[i], names)
	}
	c.rules(rules, names)
	return names
}

func (c *checker) option(o *abi.Option, siblings map[string]bool) {
	for _, t := range []abi.Type{o.Type, o.Elements} {
		if t != "" {
			oneOf(c, "type for the option "+o.Name, t, types)
		}
	}
	if o.Elements != "" && o.Type != abi.TypeList {
		c.add("the option %s has elements, but is not a list", o.Name)
	}
	if o.Required && len(o.Default) > 0 && string(o.Default) != "null" {
		c.add("the option %s is required, so it cannot have a default", o.Name)
	}
	if len(o.Options) > 0 && o.Type != abi.TypeDict && o.Elements != abi.TypeDict {
		c.add("the option %s has options, but is not a dict or a list of dicts", o.Name)
	}
	if o.Controller != nil {
		c.controllerPath(o, siblings)
	}
	for _, source := range slices.Concat(o.Env, o.Config) {
		if !validName(strings.ReplaceAll(source, ".", "_")) {
			c.add("the option %s comes from %q, which is not a name of letters, digits, _ and -", o.Name, source)
		}
	}
	c.options(o.Options, o.Rules)
}

func (c *checker) controllerPath(o *abi.Option, siblings map[string]bool) {
	if !slices.Contains(c.plugin.Capabilities, abi.CapController) {
		c.add("the option %s is a path on the controller, which takes the capability %s", o.Name, abi.CapController)
	}
	if o.Controller.Folder != "" {
		oneOf(c, "search folder", o.Controller.Folder, []string{"files", "templates"})
	}
	if o.Controller.Unless != "" {
		c.exist(siblings, "unless", o.Controller.Unless)
	}
	if o.Controller.If != "" {
		c.exist(siblings, "if", o.Controller.If)
	}
}

func (c *checker) rules(rules abi.Rules, names map[string]bool) {
	c.exist(names, "mutually_exclusive", slices.Concat(rules.MutuallyExclusive...)...)
	c.exist(names, "required_together", slices.Concat(rules.RequiredTogether...)...)
	c.exist(names, "required_one_of", slices.Concat(rules.RequiredOneOf...)...)
	for _, rule := range rules.RequiredIf {
		c.exist(names, "required_if", append([]string{rule.Option}, rule.Requires...)...)
	}
	for _, name := range slices.Sorted(maps.Keys(rules.RequiredBy)) {
		c.exist(names, "required_by", append([]string{name}, rules.RequiredBy[name]...)...)
	}
}

func (c *checker) exist(names map[string]bool, where string, wanted ...string) {
	for _, name := range wanted {
		if !names[name] {
			c.add("%s names %q, which is not an option", where, name)
		}
	}
}
