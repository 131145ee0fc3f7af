package filters

import (
	"errors"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/filters/jsonquery"
)

func jsonFilters() table {
	// The last four change nothing: a vault is always opened, and what they would skip or let through is an error.
	const params = "indent sort_keys separators ensure_ascii allow_nan profile default vault_to_text preprocess_unsafe check_circular skipkeys"
	defaults := []any{nil, true, true, nil, nil, nil, nil, nil, nil}
	return table{
		"to_json":      positional("profile", variadic(toJSON, params, append([]any{nil, false}, defaults...)...)),
		"to_nice_json": define(toNiceJSON, params, append([]any{4, true}, defaults...)...),
		"tojson":       define(toScriptJSON, "indent", nil),
		"from_json": define(fromJSON, "profile strict object_hook object_pairs_hook parse_float parse_int parse_constant",
			nil, true, nil, nil, nil, nil, nil),

		"json_query community.general.json_query": define(jsonQuery, "expr"),
	}
}

// jsonOptions returns Python's defaults for the indent that argument 1 gives.
func (a *args) jsonOptions() value.JSONOptions {
	if !a.given(1) {
		return value.JSONOptions{ItemSep: ", ", KeySep: ": ", ASCII: true, Bounded: true}
	}
	return value.JSONOptions{Multiline: true, Indent: a.indentation(1), ItemSep: ",", KeySep: ": ", ASCII: true, Bounded: true}
}

func toJSON(a *args) (any, error) {
	o := a.jsonOptions()
	if a.given(3) {
		separators := a.items(3)
		if len(separators) != 2 || value.Str(separators[0]) == "" || value.Str(separators[1]) == "" {
			return nil, errors.New("separators must be two strings that are not empty")
		}
		o.ItemSep, o.KeySep = value.Str(separators[0]), value.Str(separators[1])
	}
	return a.writeJSON(o)
}

// toNiceJSON has fixed separators, whatever the argument says.
func toNiceJSON(a *args) (any, error) {
	o := a.jsonOptions()
	o.ItemSep = ","
	return a.writeJSON(o)
}

func (a *args) writeJSON(o value.JSONOptions) (any, error) {
	a.jsonProfile(6)
	a.unsupported(7)
	if len(a.rest) > 0 {
		return nil, errors.New("give its arguments by name, such as indent=2")
	}
	o.SortKeys, o.ASCII, o.Finite = a.truth(2), a.truth(4), !a.truth(5)
	data, err := value.AppendJSON(nil, a.values[0], o)
	return string(data), err
}

func (a *args) jsonProfile(i int) {
	if a.given(i) {
		a.choice(i, "tagless")
	}
}

var scriptEscaper = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)

// toScriptJSON is Jinja's own filter, whose result is safe inside HTML.
func toScriptJSON(a *args) (any, error) {
	o := a.jsonOptions()
	o.SortKeys = true
	data, err := value.AppendJSON(nil, a.values[0], o)
	return value.Markup(scriptEscaper.Replace(string(data))), err
}

func fromJSON(a *args) (any, error) {
	a.jsonProfile(1)
	a.unsupported(3, 4, 5, 6, 7) // each would be a Python function
	return value.JSONReader{ControlCharacters: !a.truth(2)}.Parse(a.data(0))
}

func jsonQuery(a *args) (any, error) {
	query, err := jsonquery.Parse(a.str(1))
	if err != nil {
		return nil, err
	}
	return query.Search(a.values[0])
}
