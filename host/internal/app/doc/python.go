package doc

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

const maxRedirects = 10

// endings are those of a file with documentation. A YAML file beside the code has the last word.
var endings = []string{".yml", ".yaml", ".py"}

// folderName returns the folder of this type of plugin in a collection.
func (s Shelf) folderName() string {
	if s.Type == "module" {
		return "modules"
	}
	return s.Type
}

// ownFolders returns where the project keeps its own.
func (s Shelf) ownFolders() []string {
	beside, setting := s.Type+"_plugins", map[string]config.Setting[[]string]{
		"module": config.ModulePath, "filter": config.FilterPluginPath, "test": config.TestPluginPath, "lookup": config.LookupPluginPath,
	}[s.Type]
	if s.Type == "module" {
		beside = "library"
	}
	dirs := slices.Clone(s.First)
	if s.Dir != "" {
		dirs = append(dirs, filepath.Join(s.Dir, beside))
	}
	return append(dirs, setting.Get(s.Config)...)
}

// coreFolder returns "" for the plugins of ansible-core that are all built in here.
func (s Shelf) coreFolder() string {
	if s.CoreDir == "" || s.Type != "module" {
		return ""
	}
	return filepath.Join(s.CoreDir, "modules")
}

func fileIn(dir, name string) string {
	for _, ending := range endings {
		if file := filepath.Join(dir, strings.ReplaceAll(name, ".", "/")+ending); dir != "" && layout.Exists(file) {
			return file
		}
	}
	return ""
}

// OwnFile returns the project's own file for a name, which wins over what is built in, or "".
func (s Shelf) OwnFile(name string) string {
	if owner, short, _ := fqcn.Split(name); owner == "" || owner == fqcn.Legacy {
		for _, dir := range s.ownFolders() {
			if file := fileIn(dir, short); file != "" {
				return file
			}
		}
	}
	return ""
}

// pythonPage follows the redirects of collections.
func (s Shelf) pythonPage(name string) (*Page, error) {
	if file := s.OwnFile(name); file != "" {
		return s.readPage(fqcn.Short(name), file)
	}
	for range maxRedirects {
		owner, short, _ := fqcn.Split(name)
		c, dir := s.Collections.Builtin(), s.coreFolder()
		if owner != "" && owner != fqcn.Builtin && owner != fqcn.Legacy {
			if c = s.Collections.Find(owner); c == nil {
				break
			}
			dir = filepath.Join(c.Dir, "plugins", s.folderName())
		}
		route, err := c.Route(s.folderName(), short)
		if file := fileIn(dir, short); file != "" && route.Redirect == "" {
			return s.readPage(c.Name+"."+short, file)
		}
		if name = route.Redirect; name == "" {
			return nil, err
		}
	}
	return nil, nil
}

func (s Shelf) pythonEntries(only []string) (all []Entry) {
	add := func(dir, prefix string) {
		// What cannot be listed holds none.
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), "_") {
				return nil //nolint:nilerr // As above.
			}
			name, file := strings.ReplaceAll(strings.TrimSuffix(path, filepath.Ext(path)), "/", "."), filepath.Join(dir, path)
			if fileIn(dir, name) != file {
				return nil
			}
			// A file of filters or tests need not be named for any of them.
			if summary := summaryOf(file); summary != "" || s.Type == "module" || s.Type == "lookup" {
				all = append(all, Entry{Name: prefix + name, Origin: file, Summary: summary})
			}
			return nil
		})
	}
	for _, dir := range s.ownFolders() {
		add(dir, "")
	}
	if dir := s.coreFolder(); dir != "" && Within(fqcn.Builtin+".", only) {
		add(dir, fqcn.Builtin+".")
	}
	for _, c := range s.Installed(only) {
		add(filepath.Join(c.Dir, "plugins", s.folderName()), c.Name+".")
	}
	return all
}
