package statements

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/homedir"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

var folderOptions = []string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"}

var includeVars = &Statement{
	Spec: spec("include_vars", "Load a host's variables from files on the controller",
		abi.Option{Name: "file", Aliases: []string{keyvalue.Rest}, Description: "One file."},
		abi.Option{Name: "dir", Description: "A folder, whose files are loaded in the order of their names."},
		abi.Option{Name: "name", Description: "Put everything under this one variable."},
		abi.Option{Name: "depth", Type: abi.TypeInt, Description: "How many levels of dir to load; 0 is all."},
		abi.Option{Name: "files_matching", Description: "A regular expression for the names to load."},
		abi.Option{Name: "ignore_files", Type: abi.TypeRaw, Description: "Regular expressions for the ends of names to leave out."},
		abi.Option{Name: "extensions", Type: abi.TypeList, Description: "The extensions allowed; by default json, yaml and yml."},
		abi.Option{Name: "ignore_unknown_extensions", Type: abi.TypeBool, Description: "Leave out other files, and don't fail."},
		abi.Option{Name: "hash_behaviour", Description: "replace or merge: what becomes of mappings that are already defined."}),
	traits: action.Traits{Local: true},
	run:    runIncludeVars,
}

func runIncludeVars(_ context.Context, c *call) (action.Outcome, error) {
	behaviour := c.text("hash_behaviour")
	if behaviour != "" && behaviour != "merge" && behaviour != "replace" {
		return action.Outcome{}, diag.Errorf(c.Pos, "hash_behaviour must be merge or replace, not %q", behaviour)
	}
	if err := c.checkVarsOptions(); err != nil {
		return action.Outcome{}, err
	}
	merges := behaviour == "merge" || behaviour == "" && config.HashBehaviour.Get(c.Env.Config) == "merge"
	paths, err := c.varsPaths()
	vars := value.NewMap(0)
	for i := 0; i < len(paths) && err == nil; i++ {
		var loaded *value.Map
		loaded, err = c.Env.Files.CurrentVars(paths[i])
		vars = playbook.Combine(vars, loaded, merges)
	}
	if err != nil {
		values := value.MapOf("ansible_included_var_files", value.NewList(), "ansible_facts", value.NewMap(0), "message", diag.At(c.Pos, err).Msg)
		return action.Outcome{Values: values}, &action.Failure{Err: err}
	}
	if name := c.text("name"); name != "" {
		vars = value.MapOf(name, vars)
	}
	if behaviour == "merge" {
		for name, v := range vars.Clone().Named() {
			over, isMap := v.(*value.Map)
			old, _ := c.Task.RawVar(name)
			if base, ok := old.(*value.Map); ok && isMap {
				vars.Set(name, value.Merge(base, over))
			}
		}
	}
	values := value.MapOf("ansible_included_var_files", value.ListOf(paths), "ansible_facts", vars)
	// The files often hold secrets, so a resumed run reads them again.
	return action.Outcome{
		Values: values, Secret: slices.ContainsFunc(paths, c.Env.Files.WasEncrypted), Repeat: true, Unstored: "ansible_facts",
		Effects: action.Effects{Included: vars},
	}, nil
}

// checkVarsOptions finds the faults in the task itself, which failed_when must not hide.
func (c *call) checkVarsOptions() error {
	if c.Args.Has("file") && slices.ContainsFunc(folderOptions, c.Args.Has) {
		return diag.Errorf(c.Pos, "include_vars cannot mix file with the options for a folder")
	}
	for _, pattern := range append(c.ignoredNames(), c.text("files_matching")) {
		if _, err := pyre.Compile(pattern, 0); err != nil {
			return diag.At(c.Pos, err)
		}
	}
	return nil
}

func (c *call) ignoredNames() []string {
	return append(c.texts("ignore_files"), strings.Fields(c.text("ignore_files"))...)
}

func (c *call) varsPaths() ([]string, error) {
	file := strings.TrimRight(c.text("file"), "\n")
	switch {
	case c.text("dir") != "":
		return c.varsFolder()
	case file == "":
		return nil, diag.Errorf(c.Pos, "include_vars needs file or dir")
	}
	path, tried := datafile.Find(c.SearchPath, "vars", file)
	if path == "" {
		return nil, diag.Errorf(c.Pos, "the file %s could not be found", file).WithHint("looked for %s", strings.Join(tried, ", "))
	}
	return []string{path}, nil
}

// varsFolder lists the files to load: folders in the order of their paths, and the files of each by name.
func (c *call) varsFolder() ([]string, error) {
	root := c.varsRoot()
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, diag.Errorf(c.Pos, "%s is not a folder", root)
	}
	depth, _ := c.Args.Value("depth").(int)
	var paths []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || depth > 0 && strings.Count(name, "/") >= depth {
			return err
		}
		path := filepath.Join(root, name)
		wanted, err := c.wantsVarsFile(path)
		if wanted {
			paths = append(paths, path)
		}
		return err
	})
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Dir(a), filepath.Dir(b)) })
	return paths, err
}

func (c *call) varsRoot() string {
	dir := homedir.Expand(c.text("dir"))
	switch {
	case filepath.IsAbs(dir):
		return dir
	case c.RolePath == "" && c.Pos.Known():
		return filepath.Join(filepath.Dir(c.Pos.File.Path), dir)
	case c.RolePath == "":
		return filepath.Join(c.SearchPath[0], dir)
	case strings.Split(dir, "/")[0] == "vars":
		return filepath.Join(c.RolePath, dir)
	}
	return filepath.Join(c.RolePath, "vars", dir)
}

func (c *call) wantsVarsFile(path string) (bool, error) {
	name := filepath.Base(path)
	if info, err := os.Stat(path); err != nil || info.IsDir() || c.RolePath != "" && path == filepath.Join(c.RolePath, "vars", "main.yml") {
		return false, err
	}
	if found, err := search(c.text("files_matching"), name); !found {
		return false, err
	}
	for _, pattern := range c.ignoredNames() {
		if found, err := search(pattern+"$", name); found || err != nil {
			return false, err
		}
	}
	extensions := []string{"json", "yaml", "yml"}
	if c.Args.Has("extensions") {
		extensions = c.texts("extensions")
	}
	known := slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(name), "."))
	if !known && !c.flag("ignore_unknown_extensions") {
		return false, diag.Errorf(c.Pos, "%s does not have a valid extension: %s", path, strings.Join(extensions, ", ")).
			WithHint("set extensions or ignore_unknown_extensions")
	}
	return known, nil
}

func search(pattern, text string) (bool, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, err
	}
	match, err := re.Search(text)
	return match != nil, err
}
