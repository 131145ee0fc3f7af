package pyplugin

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/collection"
)

type key struct {
	kind Kind
	name string
}

// found is what a name means. Without a Path it is not Python, and Name is what to ask the built-in plugins for.
type found struct {
	Plugin
	err error
}

// find follows a name in Ansible's order, except that a built-in plugin wins over a collection's of the same full name.
func (p *Plugins) find(kind Kind, name string, builtin func(string) bool) found {
	p.mu.Lock()
	defer p.mu.Unlock()
	f, known := p.found[key{kind, name}]
	if known {
		return f
	}
	var seen []string
	for next := name; next != "" && f.err == nil; {
		if slices.Contains(seen, next) {
			f.err = fmt.Errorf("the redirects of the %s %s go round in a circle", kind.Noun(), name)
			break
		}
		seen = append(seen, next)
		f.Plugin, next, f.err = p.step(kind, next, builtin(next))
	}
	p.found[key{kind, name}] = f
	return f
}

// step returns what a name means, or the name that it is redirected to.
func (p *Plugins) step(kind Kind, name string, builtin bool) (plugin Plugin, redirect string, err error) {
	plugin = Plugin{Kind: kind, Name: name}
	owner, short, qualified := fqcn.Split(name)
	if qualified && owner != fqcn.Builtin && owner != fqcn.Legacy {
		if c := p.Collections.Find(owner); c != nil && !builtin {
			return p.inCollection(plugin, c, short)
		}
		return plugin, "", nil
	}
	if owner != fqcn.Builtin {
		plugin.Path, plugin.Presumed = p.search(kind, p.searched(kind), short, builtin)
	}
	if !builtin && (plugin.Path == "" || plugin.Presumed) {
		var route collection.Route
		route, err = p.Collections.Builtin().Route(string(kind), short)
		redirect = route.Redirect
	}
	return plugin, redirect, err
}

func (p *Plugins) inCollection(plugin Plugin, c *collection.Collection, short string) (Plugin, string, error) {
	route, err := c.Route(string(plugin.Kind), short)
	if route.Removed != "" {
		err = diag.Errorf(diag.Pos{}, "the %s %s has been removed from its collection", plugin.Kind.Noun(), plugin.Name).
			WithHint("%s", route.Removed)
	}
	if route.Deprecated != "" {
		p.Warn.Deprecated(diag.Pos{}, "the %s %s is deprecated: %s", plugin.Kind.Noun(), plugin.Name, route.Deprecated)
	}
	if err != nil || route.Redirect != "" {
		return plugin, route.Redirect, err
	}
	dir, name := filepath.Split(c.Path(short, "plugins", string(plugin.Kind)))
	// Most files are named for what they hold, which saves reading the others.
	if own := filepath.Join(dir, name+".py"); isFile(own) && (!plugin.Kind.grouped() || p.source(plugin.Kind, own).names[name]) {
		plugin.Path = own
	} else {
		plugin.Path, plugin.Presumed = p.search(plugin.Kind, []string{dir}, name, false)
	}
	return plugin, "", nil
}

// searched returns the folders that hold plugins with short names, the strongest first.
func (p *Plugins) searched(kind Kind) []string {
	dirs := slices.Clone(p.folders[kind])
	for _, dir := range pathSettings[kind].Get(p.Config) {
		children := subfolders(dir)
		dirs = append(dirs, children...)
		for _, child := range children {
			dirs = append(dirs, subfolders(child)...)
		}
		if isDir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir) // Most of the folders do not exist.
	var dirs []string
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.Name()[0] != '.' && entry.Name() != "__pycache__" && isDir(path) {
			dirs = append(dirs, path)
		}
	}
	return dirs
}

// grouped reports whether one file holds many plugins, whatever its own name.
func (k Kind) grouped() bool { return k == Filter || k == Test }

// search returns the file in some folders that holds a name, or "".
func (p *Plugins) search(kind Kind, dirs []string, name string, builtin bool) (path string, presumed bool) {
	var sources []*source
	for _, dir := range dirs {
		if own := filepath.Join(dir, name+".py"); !kind.grouped() && !strings.Contains(name, "/") && isFile(own) {
			return own, false
		} else if kind.grouped() {
			sources = append(sources, p.sourcesIn(kind, dir)...)
		}
	}
	if i := slices.IndexFunc(sources, func(s *source) bool { return s.certain && s.names[name] }); i >= 0 {
		return sources[i].path, false
	}
	unclear := slices.DeleteFunc(sources, func(s *source) bool { return s.certain })
	if len(unclear) > 0 && p.allowed() {
		p.askNames(kind, unclear)
	}
	if i := slices.IndexFunc(unclear, func(s *source) bool { return s.names[name] }); i >= 0 {
		return unclear[i].path, !unclear[i].certain
	}
	for _, s := range unclear {
		switch {
		case s.certain:
		case !builtin:
			return s.path, true
		default:
			p.Warn.At(diag.In(s.path), "only running this file would tell whether it replaces a built-in %s, so the built-in "+
				"ones are used; --allow-python-plugins runs it", kind)
		}
	}
	return "", false
}

func (p *Plugins) sourcesIn(kind Kind, dir string) []*source {
	entries, _ := os.ReadDir(dir) // A collection need not have the folder.
	var sources []*source
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".py" && name != "__init__.py" && name[0] != '.' {
			sources = append(sources, p.source(kind, filepath.Join(dir, name)))
		}
	}
	return sources
}

func (p *Plugins) source(kind Kind, path string) *source {
	s := p.sources[key{kind, path}]
	if s == nil {
		s = &source{path: path}
		if text, err := os.ReadFile(path); err == nil {
			s.names, s.certain = readNames(kind, string(text))
		}
		p.sources[key{kind, path}] = s
	}
	return s
}

// askNames runs files to learn what they hold. That takes a process of its own: a template is being parsed, which
// the helper may be waiting for.
func (p *Plugins) askNames(kind Kind, sources []*source) {
	var files []any
	for _, s := range sources {
		files = append(files, s.path)
	}
	child, err := p.start(templatingRole, p.setup())
	var answer any
	if err == nil {
		defer child.stop()
		c := &call{Plugins: p, process: child, wire: &wire{}}
		answer, err = c.run(value.MapOf("do", "names", "kind", string(kind), "files", value.NewList(files...)), startPatience)
	}
	lists, _ := value.Seq(answer)
	if err != nil {
		p.Warn.At(diag.In(sources[0].path), "cannot learn which %ss this file holds: %v", kind, err)
	}
	for i, list := range lists[:min(len(lists), len(sources))] {
		names, _ := value.Seq(list)
		sources[i].names, sources[i].certain = map[string]bool{}, true
		for _, name := range names {
			sources[i].names[value.Str(name)] = true
		}
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
