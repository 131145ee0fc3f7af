package manual

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/internal/printable"
)

var meanings = map[abi.Capability]string{
	abi.CapRead:       "read the target's files and describe the target",
	abi.CapWrite:      "change the target's files",
	abi.CapExecute:    "run programs on the target, and so do anything there",
	abi.CapNetwork:    "make network requests from the target",
	abi.CapController: "use the files on the controller that its own options name",
	abi.CapRsync:      "have the controller's rsync copy those files to or from the target",
	abi.CapArtifacts:  "get what set_stats stores for the whole run, with no secret masked",
	abi.CapConnection: "set any ansible_ variable of its hosts, and so run programs on the controller",
}

// meaningsOnController replaces those for a kind that has no target.
var meaningsOnController = map[abi.Capability]string{
	abi.CapRead:    "read the controller's files that you name, as read:/PATH",
	abi.CapNetwork: "make HTTP requests from the controller to the hosts that you name, as network:HOST",
}

// Page describes a plugin in full. The origin says where it comes from.
func Page(spec *abi.Plugin, name, origin string) string {
	var p page
	p.verbatim("", fmt.Sprintf("> %s %s (%s)\n", strings.ToUpper(string(spec.Kind)), name, origin))
	for _, text := range []string{spec.Summary, spec.Description} {
		if text != "" {
			p.WriteString("\n")
			p.wrapped(indent, text)
		}
	}
	if len(spec.Options) > 0 {
		p.heading("OPTIONS")
		p.options(indent, spec.Options, spec.Rules)
	}
	p.heading("ATTRIBUTES")
	p.attributes(spec)
	p.heading("CAPABILITIES")
	p.capabilities(indent, spec)
	if spec.Example != "" {
		p.heading("EXAMPLES")
		p.verbatim(indent, spec.Example)
	}
	if len(spec.Module.Returns) > 0 {
		p.heading("RETURN VALUES")
	}
	for _, key := range spec.Module.Returns {
		p.wrapped(indent, printable.Line(key.Name))
		p.wrapped(indent+indent, key.Description)
	}
	return p.String()
}

// Overview shows what a plugin takes and asks for, without its documentation.
func Overview(spec *abi.Plugin) string {
	var p page
	p.wrapped("", string(spec.Kind)+" "+spec.Name)
	p.wrapped(indent, spec.Summary)
	p.attributes(spec)
	p.WriteString(indent + "capabilities:\n")
	p.capabilities(indent+indent, spec)
	if len(spec.Options) > 0 {
		p.WriteString(indent + "options:\n")
	}
	for _, o := range spec.Options {
		p.wrapped(indent+indent, headline(o))
		p.sources(indent+indent+indent, o)
	}
	return p.String()
}

// Takes returns a line for each thing that a plugin takes without any grant: its names, the data that it is given, and
// its options. Builtin and reserved are those of its names that a built-in plugin or the playbook language has.
func Takes(spec *abi.Plugin, builtin, reserved []string) []string {
	kind := kinds.Of(spec.Kind)
	var options []string
	for _, o := range spec.Options {
		options = append(options, strings.Join(slices.Concat([]string{o.Name}, o.Aliases), " or "))
	}
	attributes := []kinds.Attribute{
		{Label: "names", Values: slices.Concat([]string{spec.Name}, spec.Aliases)},
		{Label: "REPLACES the built-in", Values: builtin},
		{Label: "cannot replace the statement", Values: reserved},
		{Label: kind.OptionsAre, Values: options},
	}
	attributes = append(attributes, slices.DeleteFunc(kind.Attributes(spec), func(a kinds.Attribute) bool { return !a.Input })...)
	var lines []string
	for _, a := range attributes {
		if len(a.Values) > 0 {
			lines = append(lines, printable.Line(a.Label+": "+strings.Join(a.Values, ", ")))
		}
	}
	return lines
}

// Requests shows what a plugin needs to be granted, and then the lines of Takes.
func Requests(spec *abi.Plugin, takes []string) string {
	var p page
	p.wrapped("", string(spec.Kind)+" "+spec.Name+" asks for:")
	if len(spec.Capabilities) > 0 || len(grant.Asked(*spec)) == 0 {
		p.capabilities(indent, spec)
	}
	for _, o := range spec.Options {
		use := "its option " + o.Name
		if o.Controller != nil && o.Controller.Write {
			use += ", a path on the controller that it WRITES to"
		} else if o.Controller != nil {
			use += ", a path on the controller that it reads"
		}
		for _, source := range grant.ForOption(spec, &o) {
			p.wrapped(indent, printable.Line(source.String()+": the value of "+use))
		}
	}
	p.wrapped("", "and takes:")
	for _, line := range takes {
		p.wrapped(indent, line)
	}
	return p.String()
}

func (p *page) capabilities(margin string, spec *abi.Plugin) {
	if len(spec.Capabilities) == 0 {
		p.wrapped(margin, "none")
	}
	for _, capability := range spec.Capabilities {
		meaning := meanings[capability]
		if kinds.Of(spec.Kind).OnController {
			meaning = cmp.Or(meaningsOnController[capability], meaning)
		}
		p.wrapped(margin, string(capability)+": "+meaning)
	}
	list(p, margin, "may hand over to", spec.Module.Uses)
}

func (p *page) attributes(spec *abi.Plugin) {
	list(p, indent, "aliases", spec.Aliases)
	for _, a := range kinds.Of(spec.Kind).Attributes(spec) {
		list(p, indent, a.Label, a.Values)
	}
}

// headline returns an option's name with its type and marks.
func headline(o abi.Option) string {
	marks := []string{string(cmp.Or(o.Type, abi.TypeString))}
	if o.Elements != "" {
		marks[0] += " of " + string(o.Elements)
	}
	for _, mark := range []struct {
		set  bool
		text string
	}{
		{o.Required, "required"},
		{len(o.Default) > 0, "default " + string(o.Default)},
		{o.Secret, "secret"},
		{o.Controller != nil && !o.Controller.Write, "read on the controller"},
		{o.Controller != nil && o.Controller.Write, "written on the controller"},
		{o.Unsupported != "", "not supported"},
	} {
		if mark.set {
			marks = append(marks, mark.text)
		}
	}
	return printable.Line(o.Name + " (" + strings.Join(marks, ", ") + ")")
}

// public leaves out the options that start with an underscore, which are the engine's.
func public(options []abi.Option) []abi.Option {
	return slices.DeleteFunc(slices.Clone(options), func(o abi.Option) bool { return strings.HasPrefix(o.Name, "_") })
}

func (p *page) options(margin string, options []abi.Option, rules abi.Rules) {
	for _, o := range public(options) {
		p.wrapped(margin, headline(o))
		p.wrapped(margin+indent, o.Description)
		p.wrapped(margin+indent, o.Unsupported)
		list(p, margin+indent, "aliases", o.Aliases)
		list(p, margin+indent, "choices", o.Choices)
		p.sources(margin+indent, o)
		p.options(margin+indent, o.Options, o.Rules)
	}
	p.rules(margin, rules)
}

func (p *page) sources(margin string, o abi.Option) {
	list(p, margin, "environment", o.Env)
	list(p, margin, "ansible.cfg", o.Config)
}

func (p *page) rules(margin string, rules abi.Rules) {
	for _, names := range rules.MutuallyExclusive {
		list(p, margin, "- at most one of", names)
	}
	for _, names := range rules.RequiredOneOf {
		list(p, margin, "- at least one of", names)
	}
	for _, names := range rules.RequiredTogether {
		list(p, margin, "- all or none of", names)
	}
	for _, rule := range rules.RequiredIf {
		label := fmt.Sprintf("- %s %s needs", rule.Option, rule.Value)
		if rule.Any {
			label += " one of"
		}
		list(p, margin, label, rule.Requires)
	}
	for _, name := range slices.Sorted(maps.Keys(rules.RequiredBy)) {
		list(p, margin, "- "+name+" needs", rules.RequiredBy[name])
	}
}

// Snippet returns a task that calls a module by the given name, with each supported option left to fill in.
func Snippet(spec *abi.Plugin, name string) string {
	var p page
	p.verbatim("", fmt.Sprintf("- name: %q\n  %s:\n", printable.Line(cmp.Or(spec.Summary, name)), name))
	for _, o := range public(spec.Options) {
		if o.Unsupported != "" {
			continue
		}
		comment := printable.Line(o.Description)
		if o.Required {
			comment = "(required) " + comment
		}
		p.verbatim(indent, fmt.Sprintf("%-24s # %s\n", printable.Line(o.Name)+":", comment))
	}
	return p.String()
}
