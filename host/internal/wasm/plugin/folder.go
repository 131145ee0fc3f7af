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
	manifest *abi.Manifest
	program  *sandbox.Program
	sum      string
	command  bool
}

// notModules holds the endings of the files that may lie beside modules. Any other file could be a script.
var notModules = []string{
	".pyc", ".pyo", ".swp", ".bak", ".orig", ".retry", ".rpm", ".md", ".txt", ".rst", ".yml", ".yaml", ".json", ".ini", ".cfg",
	".go", ".mod", ".sum", ".ps1", ".cs",
}

// AddDir adds the plugins of one kind from the Wasm files in a folder and in its own folders. The collection is ""
// or "namespace.name". A missing folder is no error, and adding one again costs nothing.
//
// The error names each file that cannot be used; the others are added all the same. Such a file among callbacks gets
// only a warning, since a run can do without it.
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
	if kind == abi.KindCallback {
		for _, problem := range problems {
			r.warn.At(problem.Pos, "left out of the callbacks: %s", problem.Msg)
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
	script := f.kind == abi.KindModule && !slices.Contains(notModules, ending) && !strings.HasSuffix(path, "~")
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
			r.addPlugin(r.pluginOf(wasm, i, path, f.collection))
		}
	}
	if !matched {
		r.warn.At(diag.In(path), "this file holds no %s, so it is of no use in this folder", f.kind)
	}
	return nil
}

func (r *Registry) pluginOf(wasm *file, index int, path, collection string) *Plugin {
	return &Plugin{
		Spec: &wasm.manifest.Plugins[index], Path: path, Collection: collection, Command: wasm.command,
		program: wasm.program, siblings: wasm.manifest.Plugins, standing: func() standing { return r.standingOf(path, wasm.sum) },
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
	content, m, err := manifest.Open(path)
	if err != nil {
		return nil, err
	}
	read := func() ([]byte, error) { return content, nil }
	sum := lockfile.Sum(content)
	program := r.sandbox.Program(sandbox.Source{Name: filepath.Base(path), Read: read, Sum: sum})
	r.files[resolved] = &file{m, program, sum, sandbox.IsCommand(content)}
	return r.files[resolved], nil
}

func (r *Registry) addPlugin(p *Plugin) {
	announced := false
	for _, name := range spellings(p.Spec.Name, p.Spec.Aliases) {
		if p.Collection != "" {
			name = p.Collection + "." + fqcn.Last(name)
		}
		k := key{p.Spec.Kind, name}
		if r.found[k] != nil || strings.HasPrefix(name, builtinPrefix) || strings.HasPrefix(name, legacyPrefix) {
			continue
		}
		r.found[k] = p
		if r.builtins[k] != nil && !announced {
			announced = true
			r.warn.At(diag.In(p.Path), "this file takes the place of the built-in %s %s", k.kind, name)
		}
	}
}
