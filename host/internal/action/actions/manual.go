package actions

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// manual is what a Python module's file says of its parameters, read without running it.
type manual struct {
	source string
	// options is nil if the documentation, or a fragment that it extends, is missing or cannot be read.
	options map[string]documentedOption
}

type documentedOption struct {
	Aliases []string
	// Choices is a list, or a mapping from each choice to its description.
	Choices    any
	Suboptions map[string]documentedOption
}

type documentation struct {
	Options map[string]documentedOption
	// Extends is a name or a list of names.
	Extends any `yaml:"extends_documentation_fragment"`
}

// covers reports whether the module may take what a built-in one lacks. In doubt it does, since a wrong no would stop a
// project that works, and a wrong yes only gives the Python module's error.
func (m *manual) covers(l lack) bool {
	if m.options == nil {
		return true
	}
	option := documentedOption{Suboptions: m.options}
	for _, name := range l.path {
		inner, found := option.inner(name)
		if !found {
			return l.choices != nil || option.Suboptions == nil || m.declares(name)
		}
		option = inner
	}
	return !slices.ContainsFunc(l.choices, option.excludes)
}

// declares finds a parameter that is in the argument spec, and not in the documentation.
func (m *manual) declares(name string) bool {
	word := regexp.QuoteMeta(name)
	declared, _ := regexp.MatchString(`\b`+word+`\s*=\s*(dict\(|\{)|['"]`+word+`['"]\s*:\s*(dict\(|\{)|aliases\W+\[[^\]]*['"]`+word+`['"]`, m.source)
	return declared
}

func (o documentedOption) inner(name string) (documentedOption, bool) {
	for key, option := range o.Suboptions {
		if key == name || slices.Contains(option.Aliases, name) {
			return option, true
		}
	}
	return documentedOption{}, false
}

func (o documentedOption) excludes(v any) bool {
	switch choices := o.Choices.(type) {
	case []any:
		return !slices.ContainsFunc(choices, func(choice any) bool { return choice == value.Str(v) })
	case map[string]any:
		_, listed := choices[value.Str(v)]
		return !listed
	}
	return false
}

func (r *Resolver) manual(path string) *manual {
	if known, ok := r.manuals.Load(path); ok {
		return known.(*manual)
	}
	source, _ := os.ReadFile(path) // Running the module reports a file that cannot be read.
	m := &manual{source: string(source), options: r.documentedOptions(string(source))}
	r.manuals.Store(path, m)
	return m
}

func (r *Resolver) documentedOptions(source string) map[string]documentedOption {
	doc := documentationIn(source, "DOCUMENTATION")
	if doc == nil {
		return nil
	}
	fragments, isList := doc.Extends.([]any)
	if !isList && doc.Extends != nil {
		fragments = []any{doc.Extends}
	}
	options := map[string]documentedOption{}
	for _, name := range fragments {
		text, _ := name.(string)
		fragment := r.fragment(text)
		if fragment == nil {
			return nil
		}
		maps.Copy(options, fragment.Options)
	}
	maps.Copy(options, doc.Options)
	return options
}

// fragment reads shared documentation, whose name is [NAMESPACE.COLLECTION.]FILE[.SECTION].
func (r *Resolver) fragment(name string) *documentation {
	c := r.Collections.Builtin()
	if parts := strings.SplitN(name, ".", 3); len(parts) == 3 {
		name = parts[2]
		if owner := parts[0] + "." + parts[1]; owner != fqcn.Builtin {
			c = r.Collections.Find(owner)
		}
	}
	if c == nil || c.Dir == "" {
		return nil
	}
	file, section, hasSection := strings.Cut(name, ".")
	if !hasSection {
		section = "documentation"
	}
	source, _ := os.ReadFile(c.Path(file, "plugins", "doc_fragments") + ".py") // Without the file there is no section.
	return documentationIn(string(source), strings.ToUpper(section))
}

// documentationIn reads the YAML that Python source assigns to a variable. It returns nil if it cannot.
func documentationIn(source, variable string) *documentation {
	pattern := `(?ms)^\s*` + regexp.QuoteMeta(variable) + `\s*=\s*r?(?:"""(.*?)"""|'''(.*?)''')`
	found := regexp.MustCompile(pattern).FindStringSubmatch(source)
	doc := new(documentation)
	if found == nil || yaml.Unmarshal([]byte(found[1]+found[2]), doc) != nil {
		return nil
	}
	return doc
}
