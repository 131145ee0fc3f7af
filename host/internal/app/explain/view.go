package explain

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// hidden stands for a secret.
const hidden = secrets.Mask

// view works the variable out as a task sees it, and adds the place to the view that is the same.
func (w *walk) view(task *playbook.Task, place Place) (*View, error) {
	scope, err := w.scope(task)
	if err != nil {
		return nil, err
	}
	for _, name := range scope.Names() {
		w.names[name] = true
	}
	v := &View{}
	for _, d := range scope.Definitions(w.host, w.Variable) {
		v.Definitions = append(v.Definitions, Definition{d, w.written(d)})
	}
	if len(v.Definitions) > 0 {
		w.render(v, scope)
	}
	if i := slices.IndexFunc(w.Views, v.same); i >= 0 {
		v = w.Views[i]
	} else {
		w.Views = append(w.Views, v)
	}
	if v != w.usual && !slices.Contains(v.Places, place) {
		v.Places = append(v.Places, place)
	}
	return v, nil
}

func (v *View) same(other *View) bool {
	return v.Value == other.Value && v.Problem == other.Problem && slices.EqualFunc(v.Definitions, other.Definitions, sameDefinition)
}

func sameDefinition(a, b Definition) bool {
	return a.Level == b.Level && a.Pos == b.Pos && a.Written == b.Written
}

// render works the value out. It hides one that any secret went into, since a filter may have disguised that.
func (w *walk) render(v *View, scope *vars.Scope) {
	if !w.ShowSecrets {
		scope.Templar().NotePasswords()
	}
	secret, watched := false, *scope
	watched.Watch = func(host, name string) {
		from := scope
		if w.used[name] = true; host != "" {
			from, _ = w.vars.Outside(w.Vars.Host(host))
		}
		written, places := from.Written(name)
		secret = secret || secrets.IsVariable(name) || slices.ContainsFunc(written, holdsSecret) || slices.ContainsFunc(places, w.inVault)
	}
	opened := w.Files.Decryptions()
	rendered, _, err := watched.Templar().Var(w.Variable)
	// A file that a lookup decrypts may be kept, and so is seen only the first time.
	w.opened = w.opened || !secret && w.Files.Decryptions() > opened
	secret = (secret || w.opened) && !w.ShowSecrets
	switch {
	case err == nil && secret:
		v.Value = hidden
	case err == nil && rendered == value.Omit:
		v.Value = "omit"
	case err == nil:
		v.Value = w.text(rendered)
	case secret && !errors.Is(err, vault.ErrLocked) && !errors.Is(err, templar.ErrRefused):
		v.Problem = "the reason is hidden, because it may quote a secret"
	default:
		v.Problem = diag.At(diag.Pos{}, err).Msg
	}
}

func (r *Report) inVault(pos diag.Pos) bool {
	return pos.Known() && r.Files.WasEncrypted(pos.File.Path)
}

func holdsSecret(v any) bool {
	if _, sealed := v.(*value.Encrypted); sealed {
		return true
	}
	m, _ := v.(*value.Map)
	for name, item := range m.Named() {
		if secrets.IsVariable(name) || holdsSecret(item) {
			return true
		}
	}
	items, _ := value.Seq(v)
	return slices.ContainsFunc(items, holdsSecret)
}

func (r *Report) written(d vars.Definition) string {
	if _, set := d.Raw.(templar.ScopeSet); set {
		return "{...}"
	} else if !r.ShowSecrets && (r.inVault(d.Pos) || secrets.IsVariable(r.Variable)) {
		return hidden
	}
	return r.text(d.Raw)
}

// text returns a value as JSON, as debug shows it.
func (r *Report) text(v any) string {
	data, err := value.AppendJSON(nil, r.showable(v), value.JSONOptions{ItemSep: ", ", KeySep: ": "})
	if err != nil {
		return value.Repr(r.showable(v))
	}
	return string(data)
}

func (r *Report) showable(v any) any {
	switch v := v.(type) {
	case *value.Encrypted:
		if !r.ShowSecrets {
			return "!vault " + hidden
		} else if text, err := v.Open(); err == nil {
			return text
		}
		return "!vault"
	case *value.Map:
		shown := value.NewMap(v.Len())
		for key, item := range v.All() {
			if !r.ShowSecrets && secrets.IsVariable(value.Str(key)) {
				item = hidden
			}
			shown.Set(key, r.showable(item))
		}
		return shown
	case *value.List:
		shown := value.NewList()
		for _, item := range v.Items {
			shown.Append(r.showable(item))
		}
		return shown
	}
	return v
}
