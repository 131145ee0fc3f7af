package pyplugin

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// rawVariables shows variables as Ansible hands them to a plugin: with their templates not worked out.
type rawVariables struct {
	*templar.Templar
	raw func(name string) (any, bool)
}

func (v *rawVariables) Lookup(name string) (any, bool) {
	raw, found := v.raw(name)
	if _, isSet := raw.(templar.ScopeSet); isSet || found && secrets.IsVariable(name) {
		return v.Value(name)
	}
	return raw, found
}

// renderer renders for a plugin during one call.
//
// A plugin may mark any text as a template, and some mark what they have just read from the target. So the renderer
// remembers the plain text that the plugin was given, and never renders that.
type renderer struct {
	*Plugins
	// templar lends its surroundings to variables that the plugin has put together.
	templar *templar.Templar
	pos     diag.Pos
	// source is the plugin's own.
	source string
	given  map[string]bool
	// strict makes it an error to render such text, for a task whose very purpose that is. Otherwise it stays text.
	strict bool
}

var errTargetText = diag.Errorf(diag.Pos{}, "it makes a template of text that may have come from a target").
	WithHint("only what is written on the controller is rendered: keep the template there, and pass the text in a variable")

func (r *renderer) wire() *wire {
	r.given = map[string]bool{}
	return &wire{sent: r.note, trust: r.trust}
}

// note remembers plain text. Modules such as slurp give a file's content in Base64.
func (r *renderer) note(text string) {
	r.given[text] = true
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		r.given[string(decoded)] = true
	}
}

// written reports whether text is the user's own, though it is no template where it stands.
func (r *renderer) written(text string) bool {
	return r.Files.Wrote(text) || strings.Contains(r.source, text) || r.pos.File != nil && strings.Contains(r.pos.File.Text, text)
}

// admit reports whether text may be rendered. It may not if it is given text or a piece of some. If it holds given
// text with a tag among other text, neither answer is right.
func (r *renderer) admit(text string, syntax jinja.Syntax) (bool, error) {
	trimmed, mixed := strings.TrimSpace(text), false
	for given := range r.given {
		switch {
		case strings.Contains(given, trimmed) && !r.written(given) && !r.written(trimmed):
			if r.strict {
				return false, new(*errTargetText)
			}
			r.Warn.At(r.pos, "a plugin wants to render text that may have come from a target; it stays text")
			return false, nil
		case hasTag(given, syntax) && strings.Contains(text, strings.TrimSpace(given)) && !r.written(given):
			mixed = true
		}
	}
	if mixed {
		return false, new(*errTargetText)
	}
	return true, nil
}

func hasTag(text string, s jinja.Syntax) bool {
	for _, tag := range [][2]string{
		{cmp.Or(s.VariableStart, "{{"), cmp.Or(s.VariableEnd, "}}")}, {cmp.Or(s.BlockStart, "{%"), cmp.Or(s.BlockEnd, "%}")},
	} {
		if _, rest, opens := strings.Cut(text, tag[0]); opens && strings.Contains(rest, tag[1]) {
			return true
		}
	}
	return strings.HasPrefix(text, "#jinja2:") || s.LineStatement != "" && strings.Contains(text, s.LineStatement)
}

// trust returns the raw value for text that the plugin has marked as a template.
func (r *renderer) trust(text string) (any, error) {
	if !value.HasMarkup(text) {
		return text, nil
	}
	admitted, err := r.admit(text, jinja.Syntax{})
	if !admitted {
		return text, err
	}
	return value.Trust(text, r.pos), nil
}

// serve answers the questions of a plugin's templar.
func (r *renderer) serve(q question) (any, error) {
	t := r.scope(q.options)
	switch q.name {
	case "render":
		return r.render(t, bytesOf(q.subject), q.options)
	case "expression", "condition":
		return r.evaluate(t, q)
	case "lookup":
		options, _ := q.options.Value("options").(*value.Map)
		return t.With(value.MapOf("_name", q.subject, "_terms", plain(value.NewList(q.args...)), "_options", plain(options))).
			Resolve(value.Trust("{{ query(_name, *_terms, **_options) }}", r.pos))
	}
	return nil, q.unknown()
}

// scope returns a templar for the variables that a question describes.
func (r *renderer) scope(options *value.Map) *templar.Templar {
	own, _ := options.Value("variables").(*value.Map)
	switch base := options.Value("base").(type) {
	case *rawVariables:
		return base.With(own)
	case value.Mapping:
		return r.templar.Over(base).With(own)
	}
	return r.templar.Over(templar.MapScope(own))
}

func (r *renderer) render(t *templar.Templar, source string, options *value.Map) (any, error) {
	text := templar.Text{Source: source, Kind: jinja.File, Pos: r.pos}
	if value.Truth(options.Value("inline")) {
		text.Kind = jinja.Inline
	}
	syntax, _ := options.Value("syntax").(*value.Map)
	for name, v := range syntax.Named() {
		if v == nil {
			continue
		}
		if err := text.Syntax.Set(name, plain(v)); err != nil {
			return nil, err
		}
	}
	folders, _ := value.Seq(options.Value("folders"))
	for _, folder := range folders {
		text.Folders = append(text.Folders, value.Str(folder))
	}
	admitted, err := r.admit(source, text.Syntax)
	if !admitted {
		return source, err
	}
	result, err := t.RenderText(text)
	rendered, isText := result.(string)
	if isText && !value.Truth(options.Value("newlines")) && !text.Syntax.KeepTrailingNewline && strings.HasSuffix(source, "\n") {
		result = strings.TrimSuffix(rendered, cmp.Or(text.Syntax.Newline, "\n"))
	}
	return result, err
}

func (r *renderer) evaluate(t *templar.Templar, q question) (any, error) {
	text := bytesOf(q.subject)
	if !value.Truth(q.options.Value("trusted")) && !r.Files.Wrote(text) {
		return nil, errors.New("it evaluates text that is not marked as a template")
	}
	if err := r.checkExpression(text); err != nil {
		return nil, err
	}
	if q.name == "condition" {
		return t.Condition(value.Trust(text, r.pos), r.pos)
	}
	v, err := t.Eval(text, r.pos)
	if missing := value.FindUndefined(v); missing != nil {
		return nil, missing
	}
	return v, err
}

// checkExpression refuses one that holds given text. A mere name or number can do no harm.
func (r *renderer) checkExpression(text string) error {
	for given := range r.given {
		if strings.ContainsAny(given, "(|") && strings.Contains(text, strings.TrimSpace(given)) && !r.written(given) {
			return new(*errTargetText)
		}
	}
	return nil
}

// bytesOf returns text that was sent as bytes, so that no mark and no encoding gets in its way.
func bytesOf(v any) string {
	data, _ := v.(value.Bytes)
	return string(data)
}

// plain returns what a plugin gave as data, with its templates as text.
func plain(v any) any {
	return asData(v, func(t *value.Template) any { return t.Text })
}

// asData returns what a plugin gave as data that a task can hold. template says what becomes of each template.
func asData(v any, template func(*value.Template) any) any {
	switch v := v.(type) {
	case *value.Template:
		return template(v)
	case object:
		return v.text
	case *value.Map:
		entries := value.NewMap(v.Len())
		for key, item := range v.All() {
			if item = asData(item, template); item != value.Omit {
				entries.Set(key, item)
			}
		}
		return entries
	case value.Mapping:
		return jinja.FinalizeLoosely(v)
	case *value.Set:
		return asData(value.NewList(v.Items()...), template)
	case *value.List, value.Tuple:
		items, _ := value.Seq(v)
		list := value.NewList()
		for _, item := range items {
			if item = asData(item, template); item != value.Omit {
				list.Append(item)
			}
		}
		return list
	}
	return v
}
