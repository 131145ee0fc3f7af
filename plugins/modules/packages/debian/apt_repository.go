package debian

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register(builtin+"apt_repository", aptRepository) }

// updateLockSeconds is how long apt_repository waits for another apt-get update.
const updateLockSeconds = 60

type repositoryArgs struct {
	updateArgs
	Repo          string        `json:"repo"`
	State         string        `json:"state"`
	Filename      string        `json:"filename"`
	Codename      string        `json:"codename"`
	Mode          filemode.Mode `json:"mode"`
	ValidateCerts bool          `json:"validate_certs"`
}

// An edit is a file's text before and after the task. A file without text is removed.
type edit struct {
	old           *abi.File
	before, after string
	mode          filemode.Mode
}

func aptRepository(c *module.Call, a repositoryArgs) (*module.Result, error) {
	source, name, archive, err := a.source(c)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(a.Filename, name) + ".list"
	if !strings.Contains(path, "/") {
		path = sourcesFolder + "/" + path
	}
	files, err := readSources(c, path)
	if err != nil {
		return nil, err
	}
	edits := a.plan(files, source, path)
	r := a.report(c, edits)
	if c.Check || len(edits) == 0 {
		return r, nil
	}
	if archive != nil && a.State == present {
		key, err := archive.key(c, a.ValidateCerts)
		if err != nil {
			return nil, err
		}
		edits = append([]edit{key}, edits...)
	}
	if err = applyEdits(c, edits); err == nil && a.UpdateCache {
		err = a.update(c, updateLockSeconds)
	}
	if err != nil {
		return nil, errors.Join(err, undoEdits(c, edits))
	}
	return r, nil
}

// source returns the line that repo stands for, and the name of its file.
func (a repositoryArgs) source(c *module.Call) (source, name string, archive *ppa, err error) {
	if strings.HasPrefix(a.Repo, "ppa:") {
		if archive, err = parsePPA(c, a.Repo, a.Codename); err != nil {
			return "", "", nil, err
		}
		return archive.source(), listName(a.Repo + "_" + archive.codename), archive, nil
	}
	source, enabled := parseSource(a.Repo)
	if !enabled || listName(source) == "" {
		return "", "", nil, module.Fail("Invalid repository string: %s", a.Repo)
	}
	return source, listName(source), nil, nil
}

// readSources reads all of apt's .list files, and one more that need not exist.
func readSources(c *module.Call, more string) ([]edit, error) {
	reply, err := c.Do(abi.Op{Glob: &abi.Glob{Pattern: sourcesFolder + "/*.list"}})
	if err != nil {
		return nil, err
	}
	paths := append([]string{mainSources}, reply.Paths...)
	if !slices.Contains(paths, more) {
		paths = append(paths, more)
	}
	return readFiles(c, paths...)
}

// readFiles returns an edit that changes nothing for each file. One that is missing has no text.
func readFiles(c *module.Call, paths ...string) (files []edit, err error) {
	b := c.Batch()
	var stats, reads []*abi.Reply
	for _, path := range paths {
		stats = append(stats, b.Add(abi.Op{Stat: &abi.Stat{Path: path, Follow: true}}))
		reads = append(reads, b.Try(abi.Op{Read: &abi.Read{Path: path}}))
	}
	if err := b.Send(); err != nil {
		return nil, err
	}
	for i, read := range reads {
		if read.Error != nil && stats[i].File.Type == abi.Regular {
			return nil, read.Error
		}
		files = append(files, edit{old: stats[i].File, before: string(read.Data), after: string(read.Data)})
	}
	return files, nil
}

// plan returns the files that must change. A source that no file has goes to the end of the one at path.
func (a repositoryArgs) plan(files []edit, source, path string) []edit {
	needed := a.State == present
	for i := range files {
		var has bool
		files[i].after, has = editSources(files[i].before, source, a.State == present)
		needed = needed && !has
	}
	if needed {
		file := &files[slices.IndexFunc(files, func(e edit) bool { return e.old.Path == path })]
		if file.after != "" && !strings.HasSuffix(file.after, "\n") {
			file.after += "\n"
		}
		file.after, file.mode = file.after+source+"\n", a.Mode
	}
	return slices.DeleteFunc(files, func(e edit) bool { return e.after == e.before })
}

func (a repositoryArgs) report(c *module.Call, edits []edit) *module.Result {
	var added, removed []string
	diffs := []*module.Object{}
	for _, e := range edits {
		before, after := e.old.Path, e.old.Path
		if e.before == "" {
			added, before = append(added, e.old.Path), "/dev/null"
		}
		if e.after == "" {
			removed, after = append(removed, e.old.Path), "/dev/null"
		}
		if c.Diff {
			diffs = append(diffs, module.NewObject().Set("before", e.before).Set("after", e.after).
				Set("before_header", before).Set("after_header", after))
		}
	}
	r := &module.Result{Changed: len(edits) > 0}
	return r.Set("repo", a.Repo).Set("sources_added", added).Set("sources_removed", removed).Set("state", a.State).Set("diff", diffs)
}

func applyEdits(c *module.Call, edits []edit) error {
	b := c.Batch()
	for _, e := range edits {
		if e.after == "" {
			b.Add(abi.Op{Remove: &abi.Remove{Path: e.old.Path}})
			continue
		}
		write := &abi.Write{Path: cmp.Or(e.old.Real, e.old.Path), Data: []byte(e.after)}
		if e.mode.IsSet() {
			mode, err := e.mode.Apply(cmp.Or(e.old.Mode, 0o644), false, 0o022)
			if err != nil {
				return err
			}
			write.Mode = &mode
		}
		if e.old.Type == abi.Absent {
			b.Add(abi.Op{Mkdir: &abi.Mkdir{Path: e.old.Path[:strings.LastIndexByte(e.old.Path, '/')+1], Parents: true}})
		}
		b.Add(abi.Op{Write: write})
	}
	return b.Send()
}

func undoEdits(c *module.Call, edits []edit) error {
	b := c.Batch()
	for _, e := range edits {
		if e.old.Type == abi.Absent {
			b.Add(abi.Op{Remove: &abi.Remove{Path: e.old.Path}})
			continue
		}
		path := e.old.Real
		if path == "" || e.after == "" {
			path = e.old.Path
		}
		attrs := abi.Attrs{Mode: &e.old.Mode, UID: &e.old.UID, GID: &e.old.GID}
		b.Add(abi.Op{Write: &abi.Write{Path: path, Data: []byte(e.before), Attrs: attrs}})
	}
	if err := b.Send(); err != nil {
		return fmt.Errorf("the old sources could not be put back: %w", err)
	}
	return nil
}
