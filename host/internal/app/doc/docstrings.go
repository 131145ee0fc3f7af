package doc

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
)

var (
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*([A-Z][A-Z0-9_]*)[ \t]*(?::[ \t]*str[ \t]*)?=[ \t]*(?:\\\r?\n[ \t]*)?([rRuU]?)("""|'''|"|')`)
	})
	summaryLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^( *)short_description:.*\n`) })
)

// constants returns the strings that a Python file gives to names in capitals.
func constants(source string) map[string]string {
	all := map[string]string{}
	for {
		at := assignment().FindStringSubmatchIndex(source)
		if at == nil {
			return all
		}
		name, prefix, quotes := source[at[2]:at[3]], source[at[4]:at[5]], source[at[6]:at[7]]
		source = source[at[1]:]
		end := 0
		for end < len(source) && !strings.HasPrefix(source[end:], quotes) {
			if source[end] == '\\' {
				end++
			}
			end++
		}
		end = min(end, len(source))
		if all[name] = source[:end]; !strings.EqualFold(prefix, "r") {
			all[name] = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\t`, "\t", "\\\n", "").Replace(all[name])
		}
		source = source[end:]
	}
}

// sections returns a file's DOCUMENTATION, EXAMPLES and so on. Those from Python are still text.
func sections(file string) (*value.Map, error) {
	data, err := bounded.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(file) != ".py" {
		return mapping(file, string(data))
	}
	all := value.NewMap(0)
	for name, text := range constants(string(data)) {
		all.Set(name, text)
	}
	return all, nil
}

func mapping(name string, v any) (*value.Map, error) {
	var err error
	if text, ok := v.(string); ok {
		v, err = yaml.Parse(name, []byte(text), yaml.Options{DuplicateKeys: "ignore"})
	}
	m, _ := v.(*value.Map)
	return m, err
}

// summaryOf reads only the lines of short_description, since a list may have thousands of files.
func summaryOf(file string) string {
	data, _ := bounded.ReadFile(file) // Its own page reports that.
	at := summaryLine().FindSubmatchIndex(data)
	if at == nil {
		return ""
	}
	text, margin := string(data[at[0]:at[1]]), string(data[at[2]:at[3]])
	for line := range strings.Lines(string(data[at[1]:])) {
		if !strings.HasPrefix(line, margin+" ") {
			break
		}
		text += line
	}
	m, _ := mapping(file, text) // As above.
	return strings.TrimSpace(value.StrOrEmpty(m.Value("short_description")))
}

func (s Shelf) readPage(name, file string) (*Page, error) {
	all, err := sections(file)
	if err != nil {
		return nil, err
	}
	doc, err := mapping(file+" (DOCUMENTATION)", all.Value("DOCUMENTATION"))
	if err != nil {
		return nil, err
	}
	if doc == nil {
		return nil, fmt.Errorf("%s has no DOCUMENTATION", file)
	}
	for _, fragment := range texts(doc.Value("extends_documentation_fragment")) {
		shared, err := s.fragment(fragment, 0)
		if err != nil {
			// The rest is worth reading, as long as the page says what it lacks.
			shared = value.MapOf("notes", value.NewList(fmt.Sprintf("This page lacks what the fragment %s adds: %s", fragment, err)))
		}
		doc = extend(doc, shared)
	}
	doc.Delete("extends_documentation_fragment")
	owner, _, _ := fqcn.Split(name)
	doc.Update(value.MapOf("collection", owner, "filename", file, "plugin_name", name))
	var returned any
	if m, err := mapping(file+" (RETURN)", all.Value("RETURN")); err != nil {
		return nil, err
	} else if m != nil {
		returned = m
	}
	return &Page{s.Type, name, file, value.MapOf("doc", doc, "examples", all.Value("EXAMPLES"), "metadata", nil, "return", returned)}, nil
}

// fragment reads [COLLECTION.]FILE[.CONSTANT], which holds what several plugins share.
func (s Shelf) fragment(name string, redirects int) (*value.Map, error) {
	owner, rest, _ := fqcn.Split(strings.TrimSpace(name))
	c := s.Collections.Builtin()
	if owner != "" && owner != fqcn.Builtin {
		c = s.Collections.Find(owner)
	}
	if c == nil || c.Dir == "" {
		return nil, fmt.Errorf("%s is not installed", cmp.Or(owner, "ansible-core"))
	}
	short, constant, _ := strings.Cut(rest, ".")
	if route, _ := c.Route("doc_fragments", short); route.Redirect != "" && redirects < maxRedirects { // Without routes, the file must be here.
		return s.fragment(strings.TrimSuffix(route.Redirect+"."+constant, "."), redirects+1)
	}
	file := c.Path(short, "plugins", "doc_fragments") + ".py"
	all, err := sections(file)
	if err != nil {
		return nil, err
	}
	constant = strings.ToUpper(cmp.Or(constant, "documentation"))
	if !all.Has(constant) {
		return nil, fmt.Errorf("%s has no %s", file, constant)
	}
	return mapping(file, all.Value(constant))
}

// extend adds a fragment to a page, whose own words win.
func extend(own, shared *value.Map) *value.Map {
	merged := own.Clone()
	for key, v := range shared.Named() {
		mine, _ := own.Value(key).(*value.Map)
		theirs, _ := v.(*value.Map)
		switch first, isList := value.Seq(own.Value(key)); {
		case own.Value(key) == nil:
			merged.Set(key, v)
		case mine != nil && theirs != nil:
			merged.Set(key, extend(mine, theirs))
		case isList && (key == "notes" || key == "seealso" || key == "requirements"):
			more, _ := value.Seq(v)
			merged.Set(key, value.NewList(append(first[:len(first):len(first)], more...)...))
		}
	}
	return merged
}
