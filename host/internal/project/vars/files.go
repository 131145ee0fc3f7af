package vars

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// loadedFiles is what vars_files gave, with the stamps of all the paths that were tried on the way.
type loadedFiles struct {
	layers []*value.Map
	stamps []stampedPath
}

type stampedPath struct {
	path  string
	stamp filestamp.Stamp
}

func (f *loadedFiles) current() bool {
	for _, tried := range f.stamps {
		if !tried.stamp.Unchanged(filestamp.Of(tried.path)) {
			return false
		}
	}
	return true
}

// files returns the layers of vars_files as the files are now, since any task may write, make or remove one.
func (p *Play) files(below *Scope, task *Task, state *hostState) ([]*value.Map, error) {
	if !p.fixedNames {
		above := []*value.Map{p.store.Extra, p.store.Magic, p.place, p.Magic}
		return p.varsFiles(below, above, task.magic != nil && state.facts.Has("module_setup"))
	}
	if last := p.lastFiles.Load(); last != nil && last.current() {
		return last.layers, nil
	}
	// The stamps come first, so that a write during the reading is noticed next time.
	stamps := p.stampFixedNames()
	layers, err := p.varsFiles(nil, nil, false)
	if err == nil {
		p.lastFiles.Store(&loadedFiles{layers, stamps})
	}
	return layers, err
}

func (p *Play) stampFixedNames() (stamps []stampedPath) {
	for _, entry := range p.play.VarsFiles {
		for _, choice := range entry.Items() {
			_, tried := datafile.Find(p.dirs, "vars", value.Str(choice.Raw))
			for _, path := range tried {
				stamps = append(stamps, stampedPath{path, filestamp.Of(path)})
			}
		}
	}
	return stamps
}

// varsFiles loads the play's vars_files, weakest first. Their names see the scope below, the earlier files, and the
// layers above. A name that needs an undefined variable is passed over, as the fact may be yet to come; once facts
// are gathered, strict makes that an error.
func (p *Play) varsFiles(below *Scope, above []*value.Map, strict bool) ([]*value.Map, error) {
	var files []*value.Map
	for _, entry := range p.play.VarsFiles {
		var t *templar.Templar
		if value.IsRaw(entry.Raw) {
			s := &Scope{play: p}
			s.add(above...)
			s.add(files...)
			s.layers = append(s.layers, below.layers...)
			t = s.Templar()
		}
		path, err := p.firstVarsFile(entry, t)
		if err != nil && (strict || !templar.IsUndefined(err)) {
			return nil, err
		}
		if path == "" {
			continue
		}
		loaded, err := p.store.Files.CurrentLayers(path)
		if err != nil {
			return nil, diag.At(entry.Pos, err)
		}
		files = append(files, loaded...)
	}
	return files, nil
}

// firstVarsFile returns the first of an entry's files that exists, or "".
func (p *Play) firstVarsFile(entry playbook.Setting, t *templar.Templar) (string, error) {
	var names []any
	for _, choice := range entry.Items() {
		name := choice.Raw
		if value.IsRaw(name) {
			var err error
			if name, err = t.Resolve(name); err != nil {
				return "", err
			}
		}
		text, ok := name.(string)
		if !ok {
			return "", diag.Errorf(choice.Pos, "vars_files takes names of files, not %s", value.Repr(name))
		}
		if path, _ := datafile.Find(p.dirs, "vars", text); path != "" {
			return path, nil
		}
		names = append(names, text)
	}
	p.store.Warn.At(entry.Pos, "vars_files names no file that exists, so this entry is left out: %s", value.Repr(value.NewList(names...)))
	return "", nil
}
