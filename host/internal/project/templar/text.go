package templar

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// Text is a template that a plugin of the user's has read or written. The caller vouches that no target had a part in it.
type Text struct {
	Source string
	// Kind is jinja.Inline or jinja.File, which differ in what a backslash in a string means.
	Kind   jinja.Kind
	Syntax jinja.Syntax
	// Folders is where it finds other template files. The default is the playbook's folder.
	Folders []string
	// Pos is where the plugin was called.
	Pos diag.Pos
}

// RenderText returns the final value that a template gives.
func (t *Templar) RenderText(text Text) (any, error) {
	parsed, err := t.engine.parse(source{kind: text.Kind, text: text.Source, syntax: text.Syntax})
	if err != nil {
		return nil, diag.At(text.Pos, err)
	}
	t = t.begin()
	v, err := t.render(parsed, &host{t: t, pos: text.Pos, folders: text.Folders})
	if err != nil {
		return nil, t.run.explain(text.Pos, err)
	}
	return t.finish(v, text.Pos)
}

// Over returns a Templar that has the variables of a scope, and no others.
func (t *Templar) Over(scope Scope) *Templar { return t.in(scope) }
