package inventory

import (
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
)

const (
	groupVarsFolder   = "group_vars"
	hostVarsFolder    = "host_vars"
	varsPluginsFolder = "vars_plugins"
)

// varsFiles reads group_vars and host_vars, each name's files once.
type varsFiles struct {
	Options
	inventoryDirs []string
	// folders holds nil for a folder that does not exist.
	folders map[[2]string]map[string][]*value.Map
	// answers holds what the other vars plugins have given.
	answers map[pluginQuery]*value.Map
}

func newVarsFiles(sources []string, o Options) varsFiles {
	f := varsFiles{Options: o, folders: map[[2]string]map[string][]*value.Map{}, answers: map[pluginQuery]*value.Map{}}
	for _, source := range sources {
		switch {
		case isDir(source):
			f.inventoryDirs = append(f.inventoryDirs, source)
		case !isHostList(source):
			f.inventoryDirs = append(f.inventoryDirs, filepath.Dir(source))
		}
	}
	return f
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (f *varsFiles) load(dir, folder, name string) ([]*value.Map, error) {
	loaded, seen := f.folders[[2]string{dir, folder}]
	if !seen {
		path := filepath.Join(dir, folder)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			f.Warn.At(diag.In(path), "this is ignored, because it is not a folder")
		} else if err == nil {
			loaded = map[string][]*value.Map{}
		}
		f.folders[[2]string{dir, folder}] = loaded
	}
	// A name may come from a target, through add_host or group_by, so it must not lead out of the folder.
	if layers, ok := loaded[name]; ok || loaded == nil || !filepath.IsLocal(name) {
		return layers, nil
	}
	layers, err := f.read(filepath.Join(dir, folder), name)
	if err == nil {
		loaded[name] = layers
	}
	return layers, err
}

func (f *varsFiles) read(dir, name string) ([]*value.Map, error) {
	paths, err := datafile.VarsFiles(dir, name, append([]string{""}, config.YAMLFilenameExtensions.Get(f.Config)...)...)
	if err != nil {
		return nil, err
	}
	var s stack
	for _, path := range paths {
		vars, err := f.Loader.LoadVars(path)
		if err != nil {
			return nil, err
		}
		s.push(vars)
	}
	return s.layers, nil
}
