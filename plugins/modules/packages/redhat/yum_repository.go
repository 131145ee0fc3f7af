package redhat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register(builtin+"yum_repository", yumRepository) }

// fileOptions say where the repository goes. Each other option is one of its settings.
var fileOptions = []string{
	"name", "file", "reposdir", "state", "mode", "owner", "group", "seuser", "serole", "setype", "selevel", "attributes", "unsafe_writes",
}

type repositoryArgs struct {
	attrs.Args
	Name     string `json:"name"`
	File     string `json:"file"`
	Reposdir string `json:"reposdir"`
	State    string `json:"state"`
}

func yumRepository(c *module.Call, raw json.RawMessage) (*module.Result, error) {
	var a repositoryArgs
	var options map[string]any
	if err := errors.Join(json.Unmarshal(raw, &a), json.Unmarshal(raw, &options)); err != nil {
		return nil, err
	}
	if a.Name == "" || strings.Contains(a.Name, "\n") {
		return nil, fmt.Errorf("%q cannot be a repository's name", a.Name)
	}
	path := filewrite.Join(a.Reposdir, cmp.Or(a.File, a.Name)+".repo")
	file, err := a.open(c, path)
	if err != nil {
		return nil, err
	}
	sections, err := parseRepoFile(file.Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	before := outline(sections)
	sections = slices.DeleteFunc(sections, func(s section) bool { return s.name == a.Name })
	if a.State == present {
		sections = append(sections, section{a.Name, settings(options)})
	}
	text := formatRepoFile(sections)
	if sections, err = parseRepoFile(text); err != nil { // Values compare as they will be read back.
		return nil, err
	}
	after := outline(sections)
	r := &module.Result{Changed: before != after}
	saved := &textfile.Saved{Attrs: new(attrs.Plan)}
	switch {
	case !r.Changed:
		saved, err = file.Keep()
	case text != "":
		saved, err = file.Save(text)
	case !c.Check:
		err = c.Remove(path)
	}
	if err != nil {
		return nil, err
	}
	r.Changed = r.Changed || saved.Attrs.Changes()
	diff := module.NewObject().Set("before_header", path).Set("before", before).Set("after_header", path).Set("after", after)
	return r.Set("repo", a.Name).Set("state", a.State).Set("diff", diff), nil
}

func (a repositoryArgs) open(c *module.Call, path string) (*textfile.File, error) {
	b := c.Batch()
	folder := b.Add(abi.Op{Stat: &abi.Stat{Path: a.Reposdir, Follow: true}})
	file, err := textfile.OpenBytes(c, b, textfile.Args{Args: filewrite.Args{Args: a.Args}, Path: path})
	if err == nil && folder.File.Type != abi.Directory {
		err = module.Fail("Repo directory '%s' does not exist.", a.Reposdir)
	}
	return file, err
}

// settings turns a task's options into a repository's settings, sorted by key.
func settings(options map[string]any) (list []setting) {
	for _, option := range fileOptions {
		delete(options, option)
	}
	options["name"] = options["description"]
	delete(options, "description")
	for _, key := range slices.Sorted(maps.Keys(options)) {
		switch value := options[key].(type) {
		case string:
			list = append(list, setting{key, value})
		case bool:
			list = append(list, setting{key, map[bool]string{false: "0", true: "1"}[value]})
		case []any:
			items, separator := make([]string, len(value)), " "
			for i, item := range value {
				items[i] = fmt.Sprint(item)
			}
			if key == "baseurl" || key == "gpgkey" {
				separator = "\n"
			}
			list = append(list, setting{key, strings.Join(items, separator)})
		}
	}
	return list
}
