package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

// treePart is how many entries of a tree share their round trips. It bounds the module's memory.
const treePart = 5000

// tree copies a folder.
//
// From the controller, files get mode, and new folders get directory_mode. From the target, what is written keeps
// the mode of its source, and mode is for the top folder alone. Both are as in Ansible.
type tree struct {
	*placer
	source   *abi.File
	onTarget bool
	// inNewDest says that the copy goes into a folder dest that is made for it, and that mode is for that folder.
	inNewDest bool
	// top is where the folder's content goes.
	top     string
	entries []treeEntry
	// holdsFiles has the names of the folders with a file somewhere under them.
	holdsFiles map[string]bool
	// made has the names of the new folders of a copy from the target. What goes into them keeps its times.
	made  map[string]bool
	files int
	last  *placement
	// closing are the modes and times that new folders get once they have been filled.
	closing []abi.Op
}

type treeEntry struct {
	name    string
	content *content
}

// newTree starts a copy of the folder that the user called src. Without a final slash, it goes under its own name.
func newTree(p *placer, src string, source *abi.File) *tree {
	t := &tree{placer: p, source: source, top: p.Dest, holdsFiles: map[string]bool{}, made: map[string]bool{}}
	if name := path.Base(src); !strings.HasSuffix(src, "/") && name != "." && name != ".." {
		t.top = filewrite.Join(p.Dest, name)
	}
	return t
}

// add takes the entries in turn, each folder before its content.
func (t *tree) add(name string, c *content) {
	t.entries = append(t.entries, treeEntry{name, c})
	for folder := path.Dir(name); c.Type == abi.Regular && !t.holdsFiles[folder]; folder = path.Dir(folder) {
		t.holdsFiles[folder] = true
	}
}

func (t *tree) place() (*module.Result, error) {
	if t.onTarget || len(t.entries) > 0 {
		t.entries = slices.Insert(t.entries, 0, treeEntry{"", &content{File: *t.source}})
	}
	for part := range slices.Chunk(t.entries, treePart) {
		if err := t.placePart(part); err != nil {
			return nil, err
		}
	}
	for _, op := range slices.Backward(t.closing) {
		t.batch.Add(op)
	}
	if err := t.batch.Send(); err != nil {
		return nil, err
	}
	if len(t.diffs) > 0 {
		t.result.Set("diff", t.diffs)
	}
	return t.summary()
}

func (t *tree) placePart(entries []treeEntry) error {
	found := make([]*abi.Reply, len(entries))
	for i, entry := range entries {
		kind := entry.content.Type
		found[i] = t.look(filewrite.Join(t.top, entry.name), kind == abi.Directory || kind == abi.Regular && t.Follow)
	}
	if err := t.batch.Send(); err != nil {
		return err
	}
	var (
		placements []*placement
		folders    []*abi.Reply
	)
	for i, entry := range entries {
		var err error
		switch old := found[i].File; entry.content.Type {
		case abi.Directory:
			folders, err = t.placeFolder(entry, old, folders)
		case abi.Symlink:
			err = t.placeLink(entry.content.Target, old)
		default:
			entry.content.dated = t.made[path.Dir(entry.name)]
			err = t.placeFile(entry.content, old)
			placements = append(placements, t.last)
		}
		if err != nil {
			return err
		}
	}
	if err := t.noteDiffs(placements); err != nil {
		return err
	}
	return t.send(placements, folders)
}

func (t *tree) placeFile(c *content, old *abi.File) (err error) {
	if t.last, err = t.decide(c, old); err != nil {
		return err
	}
	t.files++
	switch {
	case !t.onTarget:
		return t.queue(t.last, t.setterFor(c))
	case t.last.rewrite:
		return t.queue(t.last, t.setter.WithMode(filemode.Of(c.Mode)))
	}
	return t.queue(t.last, t.setter.WithMode(filemode.Mode{}))
}

// adjust gives an existing folder or link its owner, and this mode.
func (t *tree) adjust(file *abi.File, mode filemode.Mode) error {
	plan, err := t.setter.WithMode(mode).Queue(t.batch, file)
	t.result.Changed = t.result.Changed || err == nil && plan.Changes()
	return err
}

// placeFolder appends to made the reply that will list the folders that it made.
func (t *tree) placeFolder(entry treeEntry, old *abi.File, made []*abi.Reply) ([]*abi.Reply, error) {
	var topMode filemode.Mode
	if entry.name == "" && !t.Mode.IsPreserve() && !t.inNewDest {
		topMode = t.Mode
	}
	switch {
	case old.Type == abi.Absent:
	case old.Type != abi.Directory:
		return nil, fmt.Errorf("%s is a %s, and cannot be replaced by a directory", old.Path, attrs.State(old))
	case t.onTarget:
		return made, t.adjust(old, topMode)
	case entry.name != "" && !t.holdsFiles[entry.name]:
		return made, t.adjust(old, t.DirectoryMode)
	default:
		return made, nil
	}
	t.result.Changed = true
	reply, err := t.mkdir(old.Path)
	if err != nil || !t.onTarget || t.call.Check {
		return append(made, reply), err
	}
	t.made[path.Clean(entry.name)] = true
	return append(made, reply), t.closeFolder(old.Path, entry.content, topMode)
}

func (t *tree) placeLink(target string, old *abi.File) error {
	switch {
	case old.Type == abi.Symlink && old.Target == target:
		return t.adjust(old, filemode.Mode{})
	case old.Type != abi.Absent && !t.Force:
		return nil
	}
	if t.result.Changed = true; t.call.Check {
		return nil
	}
	if old.Type == abi.Directory {
		t.batch.Add(abi.Op{Remove: &abi.Remove{Path: old.Path}}) // This fails unless it is empty.
	}
	initial, err := t.setter.WithMode(filemode.Mode{}).Initial(t.setter.Blank(old.Path, abi.Symlink))
	t.batch.Add(abi.Op{Link: &abi.Link{Path: old.Path, Target: target}})
	t.batch.Add(abi.Op{Change: &abi.Change{Path: old.Path, Attrs: initial}})
	return err
}

// summary describes the top folder, or a tree's only file as if that had been copied alone.
func (t *tree) summary() (*module.Result, error) {
	switch {
	case t.onTarget:
		return t.result, t.finishOnTarget()
	case t.files == 1:
		now, err := t.call.Do(t.last.lookAgain())
		if err == nil {
			t.report(t.last, now.File)
		}
		return t.result, err
	}
	return t.result.Set("dest", strings.TrimSuffix(t.Dest, "/")+"/").Set("src", t.source.Path), nil
}
