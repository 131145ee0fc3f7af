package templar

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// File is a template file to render.
type File struct {
	// Path is where the file is. Name is what the user called it; the default is Path.
	Path, Name string
	// Dest is where the result will go, if anywhere.
	Dest string
	// SearchPath is the variable ansible_search_path. Other template files are found there, and beside Path.
	SearchPath []string
	Syntax     jinja.Syntax
	// Vars are more raw variables, on top of all others.
	Vars *value.Map
}

// RenderFile returns the text of a template file, as the module template writes it.
func (t *Templar) RenderFile(f File) (string, error) {
	t = t.begin()
	v, err := t.renderFile(f, templateFolders(append(slices.Clip(f.SearchPath), filepath.Dir(f.Path))))
	if err == nil {
		v, err = t.finish(v, diag.In(f.Path))
	}
	if err != nil {
		return "", err
	}
	if v == value.Omit {
		return "", diag.Errorf(diag.In(f.Path), "a template file cannot give omit")
	}
	return jinja.Text(v)
}

// RenderFileValue returns what a template file gives, as the lookup template does. That is not always text.
func (t *Templar) RenderFileValue(f File) (any, error) {
	return t.begin().renderFile(f, append([]string{filepath.Dir(f.Path)}, templateFolders(f.SearchPath)...))
}

func templateFolders(searchPath []string) []string {
	folders := make([]string, 0, 2*len(searchPath))
	for _, folder := range searchPath {
		folders = append(folders, filepath.Join(folder, "templates"), folder)
	}
	return folders
}

func (t *Templar) renderFile(f File, folders []string) (any, error) {
	parsed, err := t.load(jinja.File, f.Path, f.Syntax)
	if err != nil {
		return nil, diag.At(diag.Pos{}, err)
	}
	inner := t.in(&fileScope{file: &f, managed: t.engine.options.Managed, below: t.scope}).With(f.Vars)
	v, err := inner.render(parsed, &host{t: inner, pos: diag.In(f.Path), folders: folders})
	if err != nil {
		return nil, t.run.explain(diag.In(f.Path), err)
	}
	return v, nil
}

func (t *Templar) load(kind jinja.Kind, path string, syntax jinja.Syntax) (*jinja.Template, error) {
	t.NoteRead(path)
	text, err := t.engine.options.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the template: %w", err)
	}
	parsed, err := t.engine.parse(source{kind: kind, text: string(text), path: path, syntax: syntax})
	if err == nil {
		t.noteDependence(parsed) // One that is included is not rendered by itself.
	}
	return parsed, err
}

// Load finds a file for include, import or extends.
func (h *host) Load(name string, syntax jinja.Syntax) (*jinja.Template, error) {
	folders := h.folders
	if folders == nil {
		dir, _, _ := h.t.Var("playbook_dir")
		text, _ := dir.(string)
		folders = []string{cmp.Or(text, ".")}
	}
	problem := func() *diag.Error { return diag.Errorf(diag.Pos{}, "%w: %s", jinja.ErrNoTemplate, name) }
	if slices.Contains(strings.Split(name, "/"), "..") {
		return nil, problem().WithHint("a template's name cannot hold \"..\"; name it from the role's or the playbook's folder")
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return h.t.load(jinja.Part, path, syntax)
		}
	}
	return nil, problem().WithHint("it was looked for in %s", strings.Join(folders, ", "))
}

// fileScope adds the variables that describe a template file. Few templates use them, so each is worked out on demand.
type fileScope struct {
	file    *File
	managed string
	below   Scope
}

var fileVariables = strings.Fields(
	"template_path template_fullpath template_destpath template_host template_uid template_mtime template_run_date")

func (s *fileScope) Names() []string {
	names := slices.Clone(s.below.Names())
	for _, name := range append(slices.Clip(fileVariables), "ansible_managed") {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (s *fileScope) Lookup(name string) (any, bool) {
	if slices.Contains(fileVariables, name) {
		return jinja.Loosely(s.describe(name)), true
	}
	v, ok := s.below.Lookup(name)
	if !ok && name == "ansible_managed" {
		return s.managedText(), true
	}
	return v, ok
}

var hostname = sync.OnceValues(os.Hostname)

func (s *fileScope) describe(name string) (any, error) {
	switch name {
	case "template_path":
		return cmp.Or(s.file.Name, s.file.Path), nil
	case "template_fullpath":
		return filepath.Abs(s.file.Path)
	case "template_destpath":
		if s.file.Dest == "" {
			return nil, nil
		}
		return s.file.Dest, nil
	case "template_host":
		return hostname()
	case "template_run_date":
		return wallClock(time.Now()), nil
	}
	info, err := os.Stat(s.file.Path)
	if err != nil {
		return nil, err
	}
	if name == "template_mtime" {
		return wallClock(info.ModTime()), nil
	}
	uid := int(info.Sys().(*syscall.Stat_t).Uid)
	if owner, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		return owner.Username, nil
	}
	return uid, nil
}

func wallClock(t time.Time) value.Time {
	_, offset := t.Zone()
	return value.Time{Time: t.Add(time.Duration(offset) * time.Second).UTC().Truncate(time.Microsecond)}
}

// managedText fills in the setting ansible_managed: {file}, {host}, {uid}, and the file's time for strftime's fields.
func (s *fileScope) managedText() any {
	if !strings.ContainsAny(s.managed, "{%") {
		return s.managed
	}
	modified, err := s.describe("template_mtime")
	if err != nil {
		return jinja.Loosely(nil, err)
	}
	// A file's name must not become markup, so the fields refer to the variables.
	text := strings.NewReplacer("{{", "{", "}}", "}",
		"{file}", "{{ template_path }}", "{host}", "{{ template_host }}", "{uid}", "{{ template_uid }}").Replace(s.managed)
	return value.Trust(value.Strftime(modified.(value.Time), text), diag.Pos{})
}
