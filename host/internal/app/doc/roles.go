package doc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

func (s Shelf) roleFolders() []string {
	return slices.Concat([]string{filepath.Join(s.Config.Path(s.Dir), "roles")}, s.First, config.RolesPath.Get(s.Config))
}

func isRole(dir string) bool {
	return layout.Exists(filepath.Join(dir, "meta")) || layout.Exists(filepath.Join(dir, "tasks"))
}

// entryPoints returns a role's argument specs.
func entryPoints(dir string) (*value.Map, error) {
	for _, name := range []string{"argument_specs.yml", "argument_specs.yaml", "argument_specs.json", "main.yml", "main.yaml"} {
		parsed, err := requirements.ReadYAML(filepath.Join(dir, "meta", name), nil)
		if !errors.Is(err, fs.ErrNotExist) {
			m, _ := parsed.(*value.Map)
			return child(m, "argument_specs"), err
		}
	}
	return nil, nil
}

func (s Shelf) rolePage(name string) (*Page, error) {
	var dirs []string
	owner, short, _ := fqcn.Split(name)
	if c := s.Collections.Find(owner); c != nil {
		dirs = append(dirs, c.Path(short, "roles"))
	} else {
		owner = ""
	}
	for _, folder := range s.roleFolders() {
		dirs = append(dirs, filepath.Join(folder, name))
	}
	i := slices.IndexFunc(dirs, isRole)
	if i < 0 {
		return nil, nil
	}
	all, err := entryPoints(dirs[i])
	shown := value.NewMap(0)
	for entry, spec := range all.Named() {
		if s.EntryPoint == "" || entry == s.EntryPoint {
			shown.Set(entry, spec)
		}
	}
	if err == nil && s.EntryPoint != "" && shown.Len() == 0 {
		err = errors.New("it has no entry point " + s.EntryPoint)
	}
	return &Page{"role", name, dirs[i], value.MapOf("collection", owner, "entry_points", shown, "path", dirs[i])}, err
}

func (s Shelf) roleEntries(only []string) (all []Entry) {
	add := func(folder, owner string) {
		entries, _ := os.ReadDir(folder) // What cannot be listed holds none.
		for _, entry := range entries {
			dir := filepath.Join(folder, entry.Name())
			if !isRole(dir) {
				continue
			}
			specs, _ := entryPoints(dir) // The role's own page reports that.
			summaries := value.NewMap(0)
			var parts []string
			for name := range specs.Named() {
				summary := value.StrOrEmpty(child(specs, name).Value("short_description"))
				summaries.Set(name, summary)
				parts = append(parts, strings.TrimSuffix(name+": "+summary, ": "))
			}
			all = append(all, Entry{strings.TrimPrefix(owner+"."+entry.Name(), "."), dir, strings.Join(parts, "; "),
				value.MapOf("collection", owner, "entry_points", summaries)})
		}
	}
	for _, folder := range s.roleFolders() {
		add(folder, "")
	}
	for _, c := range s.Installed(only) {
		add(filepath.Join(c.Dir, "roles"), c.Name)
	}
	return all
}
