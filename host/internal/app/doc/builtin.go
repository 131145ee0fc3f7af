package doc

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Each line of these is "NAMES(PARAMETERS) :: SUMMARY :: EXAMPLE => RESULT", of which the parameters and the result may
// be missing. The tests run the examples.
var (
	//go:embed filters.txt
	filterLines string
	//go:embed tests.txt
	testLines string
	//go:embed lookups.txt
	lookupLines string
	// Each line of this one is "NAME :: TYPE :: SUMMARY".
	//go:embed keywords.txt
	keywordLines string
)

const (
	separator     = " :: "
	builtinOrigin = "built in"
)

// function is a filter, a test or a lookup.
type function struct {
	names                                []string
	parameters, summary, example, result string
}

func functions(kind string) (all []function) {
	for line := range strings.Lines(map[string]string{"filter": filterLines, "test": testLines, "lookup": lookupLines}[kind]) {
		fields := strings.Split(strings.TrimSpace(line), separator)
		names, parameters, _ := strings.Cut(strings.TrimSuffix(fields[0], ")"), "(")
		f := function{names: strings.Fields(names), parameters: parameters, summary: fields[1]}
		f.example, f.result, _ = strings.Cut(fields[2], " => ")
		all = append(all, f)
	}
	return all
}

func (f function) fullName() string {
	if strings.Contains(f.names[0], ".") {
		return f.names[0]
	}
	return fqcn.Builtin + "." + f.names[0]
}

// answersTo takes the last part of a name too, and the older collection of the network filters.
func (f function) answersTo(name string, loosely bool) bool {
	name = strings.Replace(fqcn.Short(name), "ansible.netcommon.", "ansible.utils.", 1)
	return slices.ContainsFunc(f.names, func(own string) bool { return own == name || loosely && fqcn.Last(own) == name })
}

func builtinPage(kind, name string) *Page {
	all := functions(kind)
	for _, loosely := range []bool{false, true} {
		if i := slices.IndexFunc(all, func(f function) bool { return f.answersTo(name, loosely) }); i >= 0 {
			return all[i].page(kind)
		}
	}
	return nil
}

func (f function) page(kind string) *Page {
	options := value.NewMap(0)
	for parameter := range strings.SplitSeq(f.parameters, ", ") {
		name, fallback, optional := strings.Cut(parameter, "=")
		if v, _ := yaml.Parse(name, []byte(fallback), yaml.Options{}); v != nil { // The tests read every page.
			options.Set(name, value.MapOf("default", v))
		} else if name != "" {
			options.Set(name, value.MapOf("required", !optional))
		}
	}
	owner, short, _ := fqcn.Split(f.fullName())
	doc := value.MapOf("collection", owner, "name", short, "plugin_name", f.fullName(), "filename", builtinOrigin,
		"short_description", f.summary, "description", value.NewList(f.summary), "options", options)
	if len(f.names) > 1 {
		doc.Set("aliases", value.ListOf(f.names[1:]))
	}
	example := "{{ " + f.example + " }}\n"
	if f.result != "" {
		example += "# gives " + f.result + "\n"
	}
	return &Page{kind, f.fullName(), builtinOrigin, value.MapOf("doc", doc, "examples", example, "metadata", nil, "return", nil)}
}

func builtinEntries(kind string) (all []Entry) {
	for _, f := range functions(kind) {
		all = append(all, Entry{Name: f.fullName(), Origin: builtinOrigin, Summary: f.summary})
	}
	return all
}

func keywordEntries() (all []Entry) {
	for line := range strings.Lines(keywordLines) {
		fields := strings.Split(strings.TrimSpace(line), separator)
		all = append(all, Entry{Name: fields[0], Origin: builtinOrigin, Summary: fields[2]})
	}
	return all
}

func keywordPage(name string) *Page {
	keyword, places := name, playbook.KeywordPlaces()[name]
	if strings.HasPrefix(name, "with_") {
		keyword, places = "with_<lookup>", playbook.KeywordPlaces()["loop"]
	}
	for line := range strings.Lines(keywordLines) {
		if fields := strings.Split(strings.TrimSpace(line), separator); fields[0] == keyword {
			return &Page{"keyword", name, builtinOrigin, value.MapOf("applies_to", value.ListOf(places), "description", fields[2], "type", fields[1])}
		}
	}
	return nil
}
