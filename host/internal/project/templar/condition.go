package templar

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

const allowBroken = "the setting allow_broken_conditionals lets it pass, as Ansible did before 2.19"

// Eval returns the value of an expression that the user wrote. It may be or hold a *value.Undefined.
func (t *Templar) Eval(expr string, pos diag.Pos) (any, error) {
	t = t.begin()
	return display(t.evaluate(jinja.Expression, expr, pos))
}

// Expression is Eval for debug's var: an expression, or a template that gives one.
func (t *Templar) Expression(raw any, pos diag.Pos) (any, error) {
	t = t.begin()
	if template, ok := raw.(*value.Template); ok {
		pos = template.Pos.Or(pos)
		var err error
		if raw, err = t.indirect(template, pos); err != nil {
			return nil, err
		}
	}
	text, ok := raw.(string)
	if !ok {
		return nil, diag.Errorf(pos, "an expression is a string, not a value of the type %s", value.TypeName(raw)).
			WithHint("name the variable without {{ }}")
	}
	return display(t.evaluate(jinja.Expression, text, pos))
}

// display makes a result final, but keeps what is merely undefined.
func display(v any, err error) (any, error) {
	if missing := jinja.Missing(err); missing != nil {
		return missing, nil
	} else if err != nil {
		return nil, err
	}
	v = jinja.FinalizeLoosely(v)
	if err := broken(v); err != nil {
		return nil, err
	}
	return v, nil
}

func (t *Templar) evaluate(kind jinja.Kind, text string, pos diag.Pos) (any, error) {
	parsed, err := t.engine.parse(source{kind: kind, text: text})
	if err != nil {
		return nil, diag.At(pos, err)
	}
	return t.render(parsed, &host{t: t, pos: pos})
}

// indirect resolves a template that stands for an expression. A string must be one that the user wrote.
func (t *Templar) indirect(template *value.Template, pos diag.Pos) (any, error) {
	v, err := t.finish(t.loose(template), pos)
	text, ok := v.(string)
	if wrote := t.engine.options.Wrote; ok && strings.TrimSpace(text) != "" && (wrote == nil || !wrote(text)) {
		return nil, diag.Errorf(pos, "this template gives text that was put together or came from outside, "+
			"and such untrusted text is not evaluated as an expression").
			WithHint("write the expression without {{ }}, such as ports[name] or lookup('vars', prefix ~ '_port')")
	}
	return v, err
}

// Condition evaluates one entry of when, that, until and their like. raw is a bool, a string or a *value.Template.
func (t *Templar) Condition(raw any, pos diag.Pos) (bool, error) {
	if answer, ok := raw.(bool); ok {
		return answer, nil
	}
	t = t.begin()
	if template, ok := raw.(*value.Template); ok {
		if pos, raw = template.Pos.Or(pos), template.Text; enclosed(template.Text) {
			return t.enclosedCondition(template, pos)
		}
	}
	text, ok := raw.(string)
	switch {
	case raw == nil || ok && strings.TrimSpace(text) == "":
		return t.tolerate(true, diag.Errorf(pos, "the condition is empty").WithHint("remove it; %s", allowBroken))
	case !ok:
		return t.truth(raw, pos)
	}
	v, err := t.evaluate(jinja.Condition, text, pos)
	if err != nil {
		return false, t.run.explain(pos, err)
	}
	if v, err = t.finish(v, pos); err != nil {
		return false, err
	}
	return t.truth(v, pos)
}

// enclosed reports whether text starts and ends with markup.
func enclosed(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) >= 4 && slices.Contains([]string{"{{", "{%", "{#"}, text[:2]) &&
		slices.Contains([]string{"}}", "%}", "#}"}, text[len(text)-2:])
}

func (t *Templar) enclosedCondition(template *value.Template, pos diag.Pos) (bool, error) {
	if text := strings.TrimSpace(template.Text); text != template.Text {
		template = &value.Template{Text: text, Pos: pos}
	}
	v, err := t.indirect(template, pos)
	if err != nil {
		return false, err
	}
	if _, text := v.(string); text || v == nil {
		return t.Condition(v, pos)
	}
	t.engine.options.Warn.Deprecated(pos, "a condition is an expression already; write it without {{ }}")
	return t.truth(v, pos)
}

func (t *Templar) truth(v any, pos diag.Pos) (bool, error) {
	switch v := v.(type) {
	case bool:
		return v, nil
	case value.Omitted:
		return false, diag.Errorf(pos, "a condition cannot be omit")
	}
	return t.tolerate(value.Truth(v),
		diag.Errorf(pos, "a condition must give a boolean, and this one gives a value of the type %s", value.TypeName(v)).
			WithHint("compare the value with something, or add \"| bool\" or \"is truthy\"; %s", allowBroken))
}

// tolerate returns answer if broken conditions are allowed, and the problem if not.
func (t *Templar) tolerate(answer bool, problem *diag.Error) (bool, error) {
	if !t.engine.options.AllowBrokenConditionals {
		problem.Msg += " (allow_broken_conditionals is off)"
		return false, problem
	}
	t.warn().Deprecated(problem.Pos, "%s; it counts as %t while allow_broken_conditionals is on", problem.Msg, answer)
	return answer, nil
}
