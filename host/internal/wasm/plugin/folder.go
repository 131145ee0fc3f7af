package plugin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// folder is one call of AddDir.
type folder struct {
	kind            abi.Kind
	dir, collection string
}

// file is a Wasm file in a folder.
type file struct {
	manifest *manifest.Manifest
	program  *sandbox.Program
	sum      string
	command  bool
	// tooNew is why this version cannot run the file. Its plugins are known all the same, and refused when they are used.
	tooNew error
}

// collectionsFolder is the folder that installed collections are under.
const collectionsFolder = "ansible_collections"

// notModules holds the endings of the files that may lie beside modules. Any other file could be a script.
var notModules = []string{
	".pyc", ".pyo", ".swp", ".bak", ".orig", ".retry", ".rpm", ".md", ".txt", ".rst", ".yml", ".yaml", ".json", ".ini", ".cfg",
	".go", ".mod", ".sum", ".ps1", ".cs",
}

// AddFolder adds the plugins of every kind beside a playbook or in a role.
func (r *Registry) AddFolder(dir string) error {
	var err error
	for _, kind := range kinds.All {
		err = errors.Join(err, r.AddDir(kind.Name, filepath.Join(dir, kind.Folder), ""))
	}
	return err
}

// AddCollection adds the plugins of every kind in the folder of the collection "namespace.name".
func (r *Registry) AddCollection(dir, name string) error {
	var err error
	for _, kind := range kinds.All {
		err = errors.Join(err, r.AddDir(kind.Name, filepath.Join(dir, "plugins", kind.CollectionFolder), name))
	}
	return err
}

// AddSearchPath adds the plugins of one kind in the folders that the settings list for it.
func (r *Registry) AddSearchPath(kind abi.Kind, c *config.Config) error {
	var err error
	for _, dir := range kinds.Of(kind).SearchPath.Get(c) {
		err = errors.Join(err, r.AddDir(kind, c.Path(dir), ""))
	}
	return err
}

// AddDir adds the plugins of one kind from the Wasm files in a folder and in its own folders. The collection is ""
// or "namespace.name". A missing folder is no error, and adding one again costs nothing.
//
// The error names each file that cannot be used; the others are added all the same. Such a file gets only a
// warning if a run can do without its kind.
func (r *Registry) AddDir(kind abi.Kind, dir, collection string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	f := folder{kind, dir, collection}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err, ok := r.folders[f]; ok {
		return err
	}
	var problems diag.List
	r.scan(f, "", &problems)
	if row := kinds.Of(kind); row.Optional {
		for _, problem := range problems {
			r.warn.At(problem.Pos, "left out of the %s: %s", row.Plural, problem.Msg)
		}
		problems = nil
	}
	r.folders[f] = problems.Err()
	return problems.Err()
}

// scan reads the folder itself, or the folder sub in it.
func (r *Registry) scan(f folder, sub string, problems *diag.List) {
	entries, err := os.ReadDir(filepath.Join(f.dir, sub))
	if err != nil && sub == "" && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		problems.Add(diag.Errorf(diag.In(f.dir), "cannot list this folder of plugins: %w", errors.Unwrap(err)))
	}
	var subs []string
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(f.dir, sub, name)
		switch {
		case strings.HasPrefix(name, ".") || strings.HasPrefix(name, "__"):
		case isFolder(entry, path):
			subs = append(subs, name)
		case filepath.Ext(name) == ".wasm":
			if err := r.addFile(f, path); err != nil {
				problems.Add(diag.At(diag.In(path), err))
			}
		default:
			r.addForeign(f, sub, path)
		}
	}
	if sub == "" {
		for _, name := range subs {
			r.scan(f, name, problems)
		}
	}
}

func isFolder(entry fs.DirEntry, path string) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// addForeign notes a file that Ansible would take for a plugin.
func (r *Registry) addForeign(f folder, sub, path string) {
	ending := filepath.Ext(path)
	script := kinds.Of(f.kind).Programs && !slices.Contains(notModules, ending) && !strings.HasSuffix(path, "~")
	if ending != ".py" && !script || sub != "" && f.collection == "" {
		return
	}
	name := strings.TrimSuffix(filepath.Base(path), ending)
	// A leading underscore marks a deprecated name.
	for _, name := range []string{name, strings.TrimPrefix(name, "_")} {
		parts := slices.DeleteFunc([]string{f.collection, sub, name}, func(part string) bool { return part == "" })
		if k := (key{f.kind, strings.Join(parts, ".")}); r.foreign[k] == "" {
			r.foreign[k] = path
		}
	}
}

func (r *Registry) addFile(f folder, path string) error {
	wasm, err := r.openFile(path)
	if err != nil {
		return err
	}
	matched := false
	for i := range wasm.manifest.Plugins {
		if wasm.manifest.Plugins[i].Kind == f.kind {
			matched = true
			p := r.pluginOf(wasm, i, path)
			p.Collection, p.bundle = f.collection, r.bundleOf(f)
			r.addPlugin(p)
		}
	}
	if !matched {
		r.warn.At(diag.In(path), "this file holds no %s, so it is of no use in this folder", f.kind)
	}
	return nil
}

func (r *Registry) pluginOf(wasm *file, index int, path string) *Plugin {
	return &Plugin{
		Spec: &wasm.manifest.Plugins[index], Path: path, Command: wasm.command, tooNew: wasm.tooNew,
		program: wasm.program, siblings: wasm.manifest.Plugins, trust: func() trust { return r.trustOf(path, wasm.sum) },
	}
}

// openFile keeps the bytes that it has checked, so that what runs is what the manifest describes.
func (r *Registry) openFile(path string) (*file, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if known, ok := r.files[resolved]; ok && !known.command { // A command may be named by the link that leads to it.
		return known, nil
	}
	content, m, err := manifest.OpenOutline(path)
	if err != nil && !errors.Is(err, manifest.ErrTooNew) {
		return nil, err
	}
	read := func() ([]byte, error) { return content, nil }
	sum := lockfile.Sum(content)
	program := r.sandbox.Program(sandbox.Source{Name: filepath.Base(path), Read: read, Sum: sum})
	r.files[resolved] = &file{m, program, sum, sandbox.IsCommand(content), err}
	return r.files[resolved], nil
}

func (r *Registry) addPlugin(p *Plugin) {
	r.outside = append(r.outside, p)
	announced := false
	for _, name := range spellings(p.Spec.Name, p.Spec.Aliases) {
		if p.Collection != "" {
			name = p.Collection + "." + fqcn.Last(name)
		}
		if p.kind().Reserves(name) {
			r.warn.At(diag.In(p.Path), "the %s %s does not get the name %s, which belongs to the playbook language", p.Spec.Kind, p.Spec.Name, name)
			continue
		}
		k := key{p.Spec.Kind, name}
		if r.found[k] != nil || isEnginesName(name) {
			continue
		}
		r.found[k] = p
		if r.hasBuiltin(k.kind, name) && !announced {
			announced = true
			r.warn.At(diag.In(p.Path), "this file takes the place of the built-in %s %s", k.kind, name)
		}
	}
}
