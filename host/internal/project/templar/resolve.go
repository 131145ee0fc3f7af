package templar

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// Resolve returns the final value of a raw one, without its omitted entries. Only the result itself can be
// value.Omit. A map keeps its positions.
func (t *Templar) Resolve(raw any) (any, error) {
	if !value.IsRaw(raw) {
		return raw, nil
	}
	return t.begin().final(raw, nil)
}

// Keep is Resolve for a value that becomes a variable. What came out of an inline vault is a *value.Encrypted again,
// so that to_yaml still writes it encrypted. The result is thus raw, though it holds no template: Resolve it to show it.
func (t *Templar) Keep(raw any) (any, error) {
	if !value.IsRaw(raw) {
		return raw, nil
	}
	return t.begin().final(raw, sealed)
}

func sealed(v value.Vaulted) any { return v.Sealed() }

// final resolves raw. keep is as for jinja.FinalizeVaulted, and may be nil.
func (t *Templar) final(raw any, keep func(value.Vaulted) any) (any, error) {
	switch raw := raw.(type) {
	case *value.List:
		if !value.IsRaw(raw) {
			return raw, nil
		}
		list := &value.List{Items: make([]any, 0, len(raw.Items))}
		for _, item := range raw.Items {
			v, err := t.final(item, keep)
			if err != nil {
				return nil, err
			}
			if v != value.Omit {
				list.Append(v)
			}
		}
		return list, nil
	case *value.Map:
		return t.finalMap(raw, keep)
	case *value.Template:
		return t.finishKeeping(t.loose(raw), raw.Pos, keep)
	case *value.Encrypted:
		return t.finishKeeping(t.loose(raw), raw.Pos, keep)
	}
	return raw, nil
}

func (t *Templar) finalMap(raw *value.Map, keep func(value.Vaulted) any) (any, error) {
	if !value.IsRaw(raw) {
		return raw, nil
	}
	m := value.NewMap(raw.Len())
	for key, item := range raw.All() {
		v, err := t.final(item, keep)
		if err != nil {
			return nil, err
		}
		if v == value.Omit {
			continue
		}
		if pos := raw.KeyPos(key); pos.Known() {
			m.SetAt(key, v, pos, raw.ValuePos(key))
		} else {
			m.Set(key, v)
		}
	}
	return m, nil
}

// finish makes a resolved value final. pos is where it was asked for.
func (t *Templar) finish(v any, pos diag.Pos) (any, error) { return t.finishKeeping(v, pos, nil) }

func (t *Templar) finishKeeping(v any, pos diag.Pos, keep func(value.Vaulted) any) (any, error) {
	v, err := jinja.FinalizeVaulted(v, keep)
	if err != nil {
		return nil, t.run.explain(pos, err)
	}
	return v, nil
}

// ResolveLoose is Resolve, but leaves a *value.Undefined in the place of each thing that fails.
func (t *Templar) ResolveLoose(raw any) any {
	if !value.IsRaw(raw) {
		return raw
	}
	return jinja.FinalizeLoosely(t.begin().loose(raw))
}

// Var returns the final value of a variable.
func (t *Templar) Var(name string) (v any, found bool, err error) {
	raw, found := t.scope.Lookup(name)
	if set, ok := raw.(ScopeSet); ok {
		t = t.begin()
		v, err = t.finish(t.setView(name, set), diag.Pos{})
	} else {
		v, err = t.Resolve(raw)
	}
	if found && secrets.IsVariable(name) {
		t.notePassword(v)
	}
	return v, found, err
}

// Value returns a variable as a template sees it, for a lookup to hand back to one. It may be or hold undefined
// values, Omit, marked strings and mappings.
func (t *Templar) Value(name string) (any, bool) {
	t = t.begin()
	raw, ok := t.peek(name)
	return t.loose(raw), ok
}

// loose resolves a value for a template. What fails becomes a *value.Undefined in its place.
func (t *Templar) loose(raw any) any {
	if !value.IsRaw(raw) {
		return raw
	}
	if v, ok := t.run.recall(t, raw); ok {
		return v
	}
	before := t.run.progress
	v := t.work(raw)
	if slices.Contains(t.run.passwords, raw) {
		t.notePassword(v)
	}
	t.run.remember(t, raw, v, before)
	return v
}

func (t *Templar) work(raw any) any {
	switch raw := raw.(type) {
	case *value.Template:
		parsed, err := t.engine.inline(raw)
		if err != nil {
			return &value.Undefined{Broken: diag.At(raw.Pos, err)}
		}
		return t.run.loosely(t.render(parsed, &host{t: t, pos: raw.Pos, source: raw}))
	case *value.Encrypted:
		t.run.origin = Vaulted
		text, err := raw.Open()
		if err != nil {
			return &value.Undefined{Broken: diag.At(raw.Pos, err)}
		}
		return value.Vaulted{Text: text, Ciphertext: raw.Ciphertext}
	case *value.List:
		items := make([]any, len(raw.Items))
		for i, item := range raw.Items {
			items[i] = t.loose(item)
		}
		return &value.List{Items: items}
	case *value.Map:
		m := value.NewMap(raw.Len())
		for key, item := range raw.All() {
			m.Set(key, t.loose(item))
		}
		return m
	}
	return raw
}
