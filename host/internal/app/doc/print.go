package doc

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manual"
	"github.com/playwarden/playwarden/internal/printable"
)

const indent = "    "

// markup matches Ansible's marks for code, names and links, such as C(/etc/motd).
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(RV|[BCEILMOPRUV])\(((?:[^)\\]|\\.)+)\)`)
})

func plain(text string) string {
	return markup().ReplaceAllStringFunc(text, func(marked string) string {
		mark, inner, _ := strings.Cut(strings.TrimSuffix(marked, ")"), "(")
		switch label, target, _ := strings.Cut(inner, ","); mark {
		case "L":
			return label + " <" + strings.TrimSpace(target) + ">"
		case "R":
			return label
		case "B", "I", "U":
			return inner
		}
		return "`" + strings.ReplaceAll(inner, `\)`, ")") + "`"
	})
}

type text struct{ strings.Builder }

func (t *text) paragraphs(margin string, v any) {
	for _, paragraph := range texts(v) {
		t.WriteString(manual.Wrap(margin, plain(strings.Join(strings.Fields(paragraph), " "))))
	}
}

func (t *text) section(title string, v any) {
	if value.Truth(v) {
		t.WriteString("\n" + title + "\n")
		t.paragraphs(indent, v)
	}
}

func (t *text) list(margin, label string, v any) {
	if items := texts(v); items != nil {
		t.paragraphs(margin, label+": "+strings.Join(items, ", "))
	}
}

// Text returns the page for a terminal.
func (p *Page) Text() string {
	var t text
	t.WriteString(printable.Line(fmt.Sprintf("> %s %s (%s)", strings.ToUpper(p.Type), p.Name, p.Origin)) + "\n")
	switch p.Type {
	case "keyword":
		t.WriteString("\n")
		t.paragraphs(indent, p.Data.Value("description"))
		t.WriteString("\n")
		t.list(indent, "type", p.Data.Value("type"))
		t.list(indent, "applies to", p.Data.Value("applies_to"))
	case "role":
		specs := child(p.Data, "entry_points")
		if specs.Len() == 0 {
			t.WriteString("\n" + indent + "The role has no argument specs.\n")
		}
		for name := range specs.Named() {
			t.WriteString("\nENTRY POINT " + printable.Line(name) + "\n")
			t.body(child(specs, name), child(specs, name).Value("examples"))
		}
	default:
		t.body(child(p.Data, "doc"), p.Data.Value("examples"))
		t.options("RETURN VALUES", child(p.Data, "return"))
	}
	return t.String()
}

func (t *text) body(doc *value.Map, examples any) {
	for _, part := range slices.CompactFunc([][]string{texts(doc.Value("short_description")), texts(doc.Value("description"))}, slices.Equal) {
		if part != nil {
			t.WriteString("\n")
			t.paragraphs(indent, value.ListOf(part))
		}
	}
	deprecated := child(doc, "deprecated")
	t.section("DEPRECATED", value.ListOf(slices.Concat(texts(deprecated.Value("why")), texts(deprecated.Value("alternative")))))
	t.section("ALIASES", strings.Join(texts(doc.Value("aliases")), ", "))
	t.options("OPTIONS", child(doc, "options"))
	var attributes []string
	for name := range child(doc, "attributes").Named() {
		attributes = append(attributes, name+": "+value.StrOrEmpty(child(child(doc, "attributes"), name).Value("support")))
	}
	t.section("ATTRIBUTES", value.ListOf(attributes))
	t.section("NOTES", doc.Value("notes"))
	t.section("REQUIREMENTS", doc.Value("requirements"))
	t.section("AUTHOR", doc.Value("author"))
	if example := strings.Trim(value.StrOrEmpty(examples), "\n"); example != "" {
		t.WriteString("\nEXAMPLES\n")
		for line := range strings.Lines(example) {
			t.WriteString(strings.TrimRight(indent+printable.Blank(line), " ") + "\n")
		}
	}
}

func (t *text) options(title string, options *value.Map) {
	if options.Len() > 0 {
		t.WriteString("\n" + title + "\n")
		t.nested(indent, options)
	}
}

func (t *text) nested(margin string, options *value.Map) {
	for name := range options.Named() {
		o := child(options, name)
		t.paragraphs(margin, strings.TrimSuffix(name+" ("+strings.Join(facts(o), ", ")+")", " ()"))
		t.paragraphs(margin+indent, o.Value("description"))
		choices := o.Value("choices")
		if described, ok := choices.(*value.Map); ok {
			choices = value.NewList(described.Keys()...)
		}
		t.list(margin+indent, "choices", choices)
		t.list(margin+indent, "aliases", o.Value("aliases"))
		t.list(margin+indent, "returned", o.Value("returned"))
		t.nested(margin+indent, cmp.Or(child(o, "suboptions"), child(o, "options"), child(o, "contains")))
	}
}

func facts(option *value.Map) []string {
	all := texts(option.Value("type"))
	if elements := option.Value("elements"); elements != nil && all != nil {
		all[0] += " of " + value.Str(elements)
	}
	if value.Truth(option.Value("required")) {
		all = append(all, "required")
	}
	if v := option.Value("default"); v != nil {
		encoded, _ := value.AppendJSON(nil, v, value.JSONOptions{ItemSep: ", ", KeySep: ": "}) // What YAML gave can be written.
		all = append(all, "default "+string(encoded))
	}
	return all
}

// Snippet returns a task or a lookup to fill in.
func (p *Page) Snippet() string {
	doc := child(p.Data, "doc")
	options := child(doc, "options")
	if p.Type == "lookup" {
		call := "lookup('" + p.Name + "', TERMS"
		for name := range options.Named() {
			if !strings.HasPrefix(name, "_") {
				call += ", " + name + "=" + value.Repr(child(options, name).Value("default"))
			}
		}
		return printable.Line(call+")") + "\n"
	}
	lines := []string{"- name: " + strings.Join(strings.Fields(value.StrOrEmpty(doc.Value("short_description"))), " "), "  " + p.Name + ":"}
	for name := range options.Named() {
		o := child(options, name)
		comment := strings.Join(strings.Fields(plain(strings.Join(texts(o.Value("description")), " "))), " ")
		if value.Truth(o.Value("required")) {
			comment = "(required) " + comment
		}
		lines = append(lines, fmt.Sprintf("    %-24s # %s", name+":", comment))
	}
	return printable.Text(strings.Join(lines, "\n") + "\n")
}
