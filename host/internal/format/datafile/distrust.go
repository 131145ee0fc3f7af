package datafile

import (
	"path/filepath"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// distrusted holds the places to which plugins have written in this run, by their real paths.
type distrusted struct {
	sync.RWMutex
	places map[string]suspect
}

type suspect struct {
	plugin string
	// before, if set, is how the place was. It is trusted for as long as it stays so.
	before *filestamp.Stamp
}

// Distrust says that a plugin is about to write at or under path. Nothing there is a template from now on.
func (l *Loader) Distrust(path, plugin string) {
	l.distrusted.add(realPlace(path), suspect{plugin: plugin})
	if followed, err := filepath.EvalSymlinks(path); err == nil {
		l.distrusted.add(realPlace(followed), suspect{plugin: plugin})
	}
}

// DistrustIfChanged is Distrust for a path that the plugin is about to replace on a machine that may be this one.
func (l *Loader) DistrustIfChanged(path, plugin string) {
	place := realPlace(path)
	l.distrusted.add(place, suspect{plugin, new(filestamp.Of(place))})
}

func (d *distrusted) add(place string, s suspect) {
	d.Lock()
	defer d.Unlock()
	if d.places == nil {
		d.places = map[string]suspect{}
	}
	if _, known := d.places[place]; !known || s.before == nil {
		d.places[place] = s
	}
}

// realPlace resolves the links on the way to a path, as far as that exists, but not a link at the path itself.
func realPlace(path string) string {
	folder, name := filepath.Split(path)
	resolved, err := filepath.EvalSymlinks(folder + ".")
	if clean := filepath.Clean(folder); err != nil && clean != filepath.Dir(clean) {
		resolved = realPlace(clean)
	}
	place, _ := filepath.Abs(filepath.Join(resolved, name)) // Without a working folder, no relative path can be read.
	return place
}

// check refuses a file to which a plugin has written. Call it after reading the file, so that no write slips between.
func (d *distrusted) check(path string) error {
	d.RLock()
	defer d.RUnlock()
	if len(d.places) == 0 {
		return nil
	}
	followed, err := filepath.EvalSymlinks(path)
	if err != nil {
		followed = path
	}
	for place, child := realPlace(followed), ""; place != child; place, child = filepath.Dir(place), place {
		s, found := d.places[place]
		if found && (s.before == nil || s.before.Differs(filestamp.Of(place))) {
			return diag.Errorf(diag.Pos{}, "%s may hold text from the plugin %s, which is never rendered", path, s.plugin).
				WithHint("keep templates and variable files outside %s, or use the text as it is, with copy or the lookup file", place)
		}
	}
	return nil
}

// ReadTemplate is Read for a file that is to be rendered.
func (l *Loader) ReadTemplate(path string) ([]byte, error) {
	data, err := l.Read(path)
	if err == nil {
		err = l.distrusted.check(path)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// parseFile is Parse for a file. One that a plugin has written to may hold data, but no template, and none of its
// strings counts as the user's.
func (l *Loader) parseFile(path string, data []byte) (any, error) {
	refusal := l.distrusted.check(path)
	if refusal == nil {
		return l.Parse(path, data)
	}
	v, err := yaml.Parse(path, data, yaml.Options{Trusted: true, Warn: l.warn, DuplicateKeys: l.DuplicateKeys})
	if err == nil && value.IsRaw(v) {
		return nil, refusal
	}
	return v, err
}
