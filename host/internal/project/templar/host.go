package templar

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// host is the outside world of one rendering of a template.
type host struct {
	t   *Templar
	pos diag.Pos
	// source is set if the template is a string of the user's.
	source *value.Template
	// folders is where a template file finds others.
	folders []string
}

func (h *host) Peek(name string) (any, bool) {
	raw, ok := h.t.peek(name)
	if _, all := raw.(scopeView); all {
		h.t.engine.options.Warn.Deprecated(h.pos, "Ansible is going to remove the variable vars; use the lookups vars and varnames")
	}
	return raw, ok
}

func (h *host) Resolve(raw any) any { return h.t.loose(raw) }

func (h *host) Embedded(constant *value.Template) any {
	if !h.t.engine.options.AllowEmbeddedTemplates {
		h.t.warn().At(h.pos, "the string %q is taken as it is, because the setting allow_embedded_templates is off", constant.Text)
		return constant.Text
	}
	h.t.warn().At(h.pos, "the string %q holds a template inside an expression, which works only while the setting "+
		"allow_embedded_templates is on; name the variables without {{ }}, and join text with ~", constant.Text)
	return h.t.loose(constant)
}
