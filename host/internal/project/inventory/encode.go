package inventory

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
)

// JSON returns a View's document as JSON. Vault values stay encrypted, and text that is not a template is marked if
// it looks like one.
func JSON(document *value.Map) (string, error) {
	text, err := value.AppendJSON(nil, tagged(document), value.JSONOptions{Indent: "    ", Multiline: true, SortKeys: true, ItemSep: ",", KeySep: ": "})
	return string(text) + "\n", err
}

func tagged(v any) any {
	if items, ok := value.Seq(v); ok {
		list := value.NewList()
		for _, item := range items {
			list.Append(tagged(item))
		}
		return list
	}
	switch v := v.(type) {
	case *value.Map:
		m := value.NewMap(v.Len())
		for key, item := range v.Named() {
			m.Set(key, tagged(item))
		}
		return m
	case *value.Template:
		return v.Text
	case *value.Encrypted:
		return value.MapOf("__ansible_vault", v.Ciphertext)
	case string:
		if value.HasMarkup(v) {
			return value.MapOf("__ansible_unsafe", v)
		}
	}
	return v
}

// YAML is JSON for YAML.
func YAML(document *value.Map) (string, error) {
	return yaml.Dump(document, yaml.DumpOptions{Flow: yaml.FlowNever, MarkUnsafe: true})
}

// TOML returns a View's document as TOML, which has no form for null, a vault value or unsafe text. The library's
// encoder would sort the hosts.
func TOML(document *value.Map) (string, error) {
	var w tomlWriter
	w.table(document, "")
	return strings.TrimPrefix(w.String(), "\n"), w.err
}

type tomlWriter struct {
	strings.Builder
	err error
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (w *tomlWriter) key(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return w.inline(name)
}

func (w *tomlWriter) table(table *value.Map, path string) {
	var lines []string
	for name, v := range table.Named() {
		if _, nested := v.(*value.Map); !nested {
			lines = append(lines, w.key(name)+" = "+w.inline(v)+"\n")
		}
	}
	if path != "" && (lines != nil || table.Len() == 0) {
		fmt.Fprintf(w, "\n[%s]\n", path[1:])
	}
	w.WriteString(strings.Join(lines, ""))
	for name, v := range table.Named() {
		if nested, ok := v.(*value.Map); ok {
			w.table(nested, path+"."+w.key(name))
		}
	}
}

func (w *tomlWriter) inline(v any) string {
	var parts []string
	if items, ok := value.Seq(v); ok {
		for _, item := range items {
			parts = append(parts, w.inline(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	switch v := v.(type) {
	case *value.Map:
		for name, item := range v.Named() {
			parts = append(parts, w.key(name)+" = "+w.inline(item))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case bool, int, float64:
		return strings.ToLower(value.Str(v))
	case value.Time:
		return v.ISOFormat("T")
	}
	text, isText := value.Source(v)
	if _, marked := tagged(v).(*value.Map); marked || !isText {
		w.err = fmt.Errorf("TOML has no form for null, vault values or unsafe text, and the inventory holds one (a %s)", value.TypeName(v))
	}
	quoted, _ := value.AppendJSON(nil, text, value.JSONOptions{}) // a string always has a JSON form
	return string(quoted)
}
