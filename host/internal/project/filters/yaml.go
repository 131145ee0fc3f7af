package filters

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/internal/python/pycodec"
)

func (o Options) yamlFilters() table {
	const params = "indent default_flow_style sort_keys width default_style explicit_start explicit_end line_break canonical encoding version tags stream"
	defaults := []any{true, nil, nil, false, false, nil, false, nil, nil, nil, nil}
	return table{
		"to_yaml":       takingMarks(variadic(toYAML, params, append([]any{nil, nil}, defaults...)...)),
		"to_nice_yaml":  takingMarks(positional("indent", variadic(toYAML, params, append([]any{4, false}, defaults...)...))),
		"from_yaml":     o.withEffects(func(o Options) jinja.Func { return unary(o.fromYAML) }),
		"from_yaml_all": o.withEffects(func(o Options) jinja.Func { return unary(o.fromYAMLAll) }),
	}
}

func toYAML(a *args) (any, error) {
	o := yaml.DumpOptions{
		SortKeys: a.truth(3), ExplicitStart: a.truth(6), ExplicitEnd: a.truth(7), Canonical: a.truth(9),
	}
	directives := a.yamlDirectives(11, 12)
	o.ExplicitStart = o.ExplicitStart || directives != ""
	if a.given(1) {
		o.Indent = int(a.number(1))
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
	a.unsupported(13)
	if err := value.Printable(a.values[0]); err != nil {
		return nil, err
	}
	text, err := yaml.Dump(a.values[0], o)
	text = directives + text
	if a.truth(8) {
		text = strings.ReplaceAll(text, "\n", a.choice(8, "\n", "\r\n", "\r"))
	}
	if err != nil || !a.given(10) {
		return text, err
	}
	if encoding := a.str(10); encoding == "utf-16-le" || encoding == "utf-16-be" { // libyaml takes any other for UTF-8
		text, err = pycodec.Encode("\ufeff"+text, encoding, "strict")
	}
	return value.Bytes(text), err
}

// yamlDirectives returns the lines that go before the document, for the arguments version and tags.
func (a *args) yamlDirectives(version, tags int) (lines string) {
	if a.truth(version) {
		number := a.made(joinItems(a.items(version), "."))
		a.expect(number == "1.1" || number == "1.2", version, "(1, 1) or (1, 2)")
		lines = "%YAML " + number + "\n"
	}
	if !a.truth(tags) {
		return lines
	}
	for handle, prefix := range a.mapping(tags).Named() {
		// A directive for the tags that are written would change how they have to be spelled.
		uri := value.Str(prefix)
		if !namedTagHandle.MatchString(handle) || !tagPrefix.MatchString(uri) || strings.HasPrefix(uri, yamlTags) || strings.HasPrefix(yamlTags, uri) {
			a.note(fmt.Errorf("tags cannot map %q to %q; it takes handles such as !e! for prefixes of your own", handle, uri))
		}
		lines += "%TAG " + handle + " " + uri + "\n"
	}
	return lines
}

const yamlTags = "tag:yaml.org,2002:"

var namedTagHandle, tagPrefix = regexp.MustCompile(`^![\w-]+!$`), regexp.MustCompile(`^\w[\w;/?:@&=+$,.~*'()-]*$`)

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
