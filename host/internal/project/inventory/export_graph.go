package inventory

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// ErrNoGroup is the cause of Graph's error for an unknown group.
var ErrNoGroup = errors.New("there is no group")

// Graph draws a group and all that is under it. A variable that is a vault value is drawn decrypted.
func (v View) Graph(name string, withVars bool) (string, error) {
	e := v.begin()
	defer e.end()
	if e.named[name] == nil {
		return "", diag.Errorf(diag.Pos{}, "%w %q", ErrNoGroup, name).Suggest(name, namesOfGroups(e.groups))
	}
	d := drawing{exporter: e, withVars: withVars}
	d.group(e.named[name], 0)
	return d.text.String(), e.err
}

type drawing struct {
	*exporter
	withVars bool
	text     strings.Builder
}

func (d *drawing) line(depth int, text string) {
	if depth > 0 {
		text = "--" + text
	}
	fmt.Fprintf(&d.text, "%s%s\n", strings.Repeat("  |", depth), text)
}

func (d *drawing) group(gr *group, depth int) {
	d.line(depth, "@"+gr.name+":")
	for _, child := range gr.children {
		d.group(child, depth+1)
	}
	for _, n := range d.direct(gr) {
		if gr != d.all {
			d.line(depth+1, n.Name)
			d.vars(depth+2, func() *value.Map { return d.hostVars(n) })
		}
	}
	d.vars(depth+1, func() *value.Map { return d.groupVars(gr) })
}

func (d *drawing) vars(depth int, vars func() *value.Map) {
	if !d.withVars {
		return
	}
	for name, raw := range vars().Named() {
		text := value.Str(raw)
		if secret, ok := raw.(*value.Encrypted); ok {
			var err error
			text, err = secret.Open()
			d.note(err)
		}
		d.line(depth, "{"+name+" = "+text+"}")
	}
}
