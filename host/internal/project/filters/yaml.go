package filters

import (
	"errors"
	"math"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
)

func (o Options) yamlFilters() table {
	const params = "indent default_flow_style sort_keys width default_style explicit_start explicit_end line_break canonical encoding"
	defaults := []any{true, nil, nil, false, false, nil, false, nil}
	return table{
		"to_yaml":       variadic(toYAML, params, append([]any{nil, nil}, defaults...)...),
		"to_nice_yaml":  define(toYAML, params, append([]any{4, false}, defaults...)...),
		"from_yaml":     unary(o.fromYAML),
		"from_yaml_all": unary(o.fromYAMLAll),
	}
}

func toYAML(a *args) (any, error) {
	o := yaml.DumpOptions{
		Indent: a.integerOr(1, 0), SortKeys: a.truth(3), ExplicitStart: a.truth(6), ExplicitEnd: a.truth(7),
	}
	if a.truth(2) {
		o.Flow = yaml.FlowAlways
	} else if a.given(2) {
		o.Flow = yaml.FlowNever
	}
	if a.given(4) {
		o.Width = int(max(min(a.number(4), math.MaxInt32), -1))
	}
	if a.truth(5) {
		o.Style = a.choice(5, `'`, `"`, "|", ">")[0]
	}
	a.unsupported(9, 10)
	if err := value.Printable(a.values[0]); err != nil {
		return nil, err
	}
	text, err := yaml.Dump(a.values[0], o)
	if a.truth(8) {
		text = strings.ReplaceAll(text, "\n", a.choice(8, "\n", "\r\n", "\r"))
	}
	return text, err
}

// yamlInput says how a filter reads YAML: the text may come from anywhere, and may be secret.
var yamlInput = yaml.Options{OnlyYAML: true, HideSource: true, DuplicateKeys: "ignore"}

func (o Options) fromYAML(v any) (any, error) {
	text, ok := v.(string)
	if !ok {
		return o.notYAML(v), nil
	}
	parsed, err := yaml.Parse("its input", []byte(text), yamlInput)
	return parsed, plainYAML(parsed, err)
}

func (o Options) fromYAMLAll(v any) (any, error) {
	text, ok := v.(string)
	if !ok && v != nil {
		return o.notYAML(v), nil
	}
	documents, err := yaml.ParseAll("its input", []byte(text), yamlInput)
	list := value.NewList(documents...)
	return list, plainYAML(list, err)
}

// plainYAML refuses a vault, and drops an error's position in the text, so that it gets that of the template.
func plainYAML(parsed any, err error) error {
	switch {
	case err != nil:
		return errors.New(err.Error())
	case value.IsRaw(parsed):
		return errors.New("its input holds a !vault value, which only a file of variables can")
	}
	return nil
}

func (o Options) notYAML(v any) any {
	if v != nil {
		o.Warn.Deprecated(diag.Pos{}, "from_yaml got a value of the type %s, not a string, and passed it on", value.TypeName(v))
	}
	return v
}
