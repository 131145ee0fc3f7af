package explain

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/internal/printable"
)

// mostPlaces is how many of a view's places are named.
const mostPlaces = 4

// Print writes the report, with paths relative to dir.
func (r *Report) Print(to io.Writer, dir string) error {
	p := &printer{Report: r, out: tabwriter.NewWriter(to, 0, 0, 2, ' ', 0), dir: dir}
	p.row(r.Variable + " on " + r.Host)
	for _, v := range r.Views {
		p.row()
		p.places(v.Places)
		p.view(v)
	}
	if len(r.Changes) > 0 {
		p.row()
		p.row("A run could change it:")
	}
	for _, c := range r.Changes {
		p.row("", p.where(c.Pos), c.What+" "+c.How)
	}
	for i, place := range r.Absent {
		if i == 0 {
			p.row()
		}
		p.row(fmt.Sprintf("%s is not a host of %s (%s), unless the run makes it one.", r.Host, place.What, p.where(place.Pos)))
	}
	if p.hid {
		p.row()
		p.row("Secrets are hidden; --show-secrets shows them.")
	}
	return p.out.Flush()
}

type printer struct {
	*Report
	out *tabwriter.Writer
	dir string
	hid bool
}

func (p *printer) row(cells ...string) {
	for i, cell := range cells {
		if !p.ShowSecrets {
			cell = p.Secrets.Redact(cell)
			p.hid = p.hid || strings.Contains(cell, hidden)
		}
		cells[i] = strings.NewReplacer("\t", " ", "\n", " ").Replace(printable.Text(cell))
	}
	fmt.Fprintln(p.out, strings.Join(cells, "\t"))
}

func (p *printer) where(pos diag.Pos) string {
	if !pos.Known() {
		return "-"
	}
	path := pos.File.Path
	if near, err := filepath.Rel(p.dir, path); err == nil && filepath.IsLocal(near) {
		path = near
	}
	// Only a file has lines to look at; a script's answer or a flag has not.
	if pos.Line == 0 || strings.HasPrefix(path, "--") || strings.Contains(path, " --") {
		return path
	}
	return fmt.Sprintf("%s:%d", path, pos.Line)
}

func (p *printer) places(places []Place) {
	for i, place := range places {
		switch {
		case !place.Pos.Known() || place.Pos.Line == 0:
			p.row("Outside any playbook")
		case i == mostPlaces && len(places) > i+1:
			p.row(fmt.Sprintf("And in %d more places", len(places)-i))
			return
		default:
			p.row(fmt.Sprintf("In %s (%s)", place.What, p.where(place.Pos)))
		}
	}
}

func (p *printer) view(v *View) {
	switch {
	case len(v.Definitions) == 0:
		p.row("  it is undefined")
	case v.Problem != "":
		p.row("  its value is not known before the run: " + v.Problem)
	default:
		p.row("  it is " + v.Value)
	}
	for i, d := range v.Definitions {
		if above := p.viewOf(v, v.Definitions[i:]); i > 0 && above != nil && len(above.Definitions) > 2 {
			p.row("", "then", "all of "+above.Places[0].What+", above")
			return
		}
		role := "overrides"
		if i == 0 {
			role = "set by"
		} else if d.Merged {
			role = "merged over"
		}
		p.row("", role, d.Level, p.where(d.Pos), d.Written)
	}
}

// viewOf returns a view before v that has just these definitions, or nil.
func (p *printer) viewOf(v *View, definitions []Definition) *View {
	for _, above := range p.Views[:slices.Index(p.Views, v)] {
		if len(above.Places) > 0 && slices.EqualFunc(above.Definitions, definitions, sameDefinition) {
			return above
		}
	}
	return nil
}
