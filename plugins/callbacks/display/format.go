package display

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

// The indentations that keep JSON on one line. Compact leaves out the spaces too.
const (
	oneLine = -1
	Compact = -2
)

// format is how results are written.
type format struct {
	yaml bool
	// textsApart prints a result's output and message after it, as text.
	textsApart bool
	// pretty is true, false or absent.
	pretty            callback.Value
	indent, verbosity int
}

func newFormat(options callback.Value, verbosity int) format {
	return format{
		yaml:      options.Get("result_format").Text() == "yaml",
		pretty:    options.Get("pretty_results"),
		indent:    max(cmp.Or(options.Get("result_indentation").Int(), 4), 1),
		verbosity: verbosity,
	}
}

// result returns an event's result as text. Spread asks for one key on each line.
func (f format) result(e *abi.Event, spread, withoutItems bool) string {
	result := f.trim(e, withoutItems)
	var texts string
	if f.textsApart {
		result, texts = splitTexts(result)
	}
	switch {
	case f.yaml:
		return f.asYAML(result) + texts
	case f.pretty != "false" && (spread || f.textsApart || e.Show || f.verbosity > 2 || f.pretty.Bool()):
		return indentedJSON(result, f.indent) + texts
	}
	return indentedJSON(result, oneLine) + texts
}

// trim drops the keys that the rest of the output already tells.
func (f format) trim(e *abi.Event, withoutItems bool) callback.Value {
	result := callback.Value(e.Result)
	omitLines := f.yaml && f.pretty != "false"
	var kept []string
	for key, v := range result.Members() {
		switch key {
		case "failed", "skipped", "exception", "warnings", "deprecations":
			// Where such a key is alone, debug was asked for a variable of that name.
			if !e.Show || len(sortedMembers(result)) > 1 {
				continue
			}
		case "invocation", "diff":
			if !e.Show && f.verbosity < 3 {
				continue
			}
		case "results":
			if withoutItems {
				continue
			}
		case "stdout_lines", "stderr_lines":
			if omitLines && result.Get(strings.TrimSuffix(key, "_lines")) != "" {
				v = `"<omitted>"`
			}
		}
		if !strings.HasPrefix(key, "_ansible_") {
			kept = append(kept, string(callback.Quote(key)+":"+v))
		}
	}
	return callback.Value("{" + strings.Join(kept, ",") + "}")
}

type member struct {
	key   string
	value callback.Value
}

func sortedMembers(object callback.Value) []member {
	var members []member
	for key, v := range object.Members() {
		members = append(members, member{key, v})
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	return members
}

func indentedJSON(v callback.Value, indent int) string { return JSON(v, indent, 0) }

// JSON returns v as Python's json.dumps writes it at some depth of a document, with sorted keys.
func JSON(v callback.Value, indent, depth int) string {
	w := jsonWriter{indent: indent}
	w.value(v, depth)
	return w.String()
}

type jsonWriter struct {
	strings.Builder
	indent int
}

func (w *jsonWriter) value(v callback.Value, depth int) {
	if !v.IsObject() && !v.IsArray() {
		w.WriteString(string(v))
		return
	}
	members := sortedMembers(v)
	for item := range v.Items() {
		members = append(members, member{value: item})
	}
	w.WriteByte(v[0])
	for i, m := range members {
		if i > 0 && w.indent == oneLine {
			w.WriteString(", ")
		} else if i > 0 {
			w.WriteByte(',')
		}
		w.newline(depth + 1)
		if v.IsObject() {
			w.WriteString(string(callback.Quote(m.key)) + ":")
		}
		if v.IsObject() && w.indent != Compact {
			w.WriteByte(' ')
		}
		w.value(m.value, depth+1)
	}
	if len(members) > 0 {
		w.newline(depth)
	}
	w.WriteByte(v[len(v)-1])
}

func (w *jsonWriter) newline(depth int) {
	if w.indent >= 0 {
		w.WriteByte('\n')
		w.WriteString(strings.Repeat(" ", depth*w.indent))
	}
}
