package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/sdk/module"
)

func (t *fileTask) directory() error {
	t.followLink()
	switch t.here.Type {
	case abi.Absent:
		return t.makeDirectory()
	case abi.Directory:
	default:
		return fmt.Errorf("%s already exists as a %s", t.Path, attrs.State(t.here))
	}
	if err := t.adjustShown(t.here); err != nil || !t.Recurse || !t.Any() && t.times == (times{}) {
		return err
	}
	if err := t.finish(); err != nil {
		return err
	}
	return t.changeTree()
}

// changeTree leaves what is under the folder to the target, if that can do it alone.
func (t *fileTask) changeTree() error {
	op, err := t.setter.Tree(t.Path)
	if err != nil {
		return err
	}
	if op != nil {
		op.Follow, op.Atime, op.Mtime = t.Follow, t.times.access, t.times.modification
		reply, err := t.call.Do(abi.Op{ChangeTree: op})
		if !module.Is(err, abi.CodeUnknown) {
			t.result.Changed = t.result.Changed || reply.Count > 0
			return err
		}
	}
	return t.adjustTree(t.Path)
}

func (t *fileTask) makeDirectory() error {
	t.diff.Note("state", "absent", "directory")
	if t.change(); t.call.Check {
		return nil
	}
	op, err := t.setter.Mkdir(t.Path)
	if err != nil {
		return err
	}
	op.Mkdir.Atime, op.Mkdir.Mtime = t.times.access, t.times.modification
	made := t.batch.Add(op)
	if err := t.look(); err != nil {
		return fmt.Errorf("cannot create %s: %w", t.Path, err)
	}
	if err := t.setter.FinishFolders(made.Paths...); err != nil {
		return err
	}
	if t.Mode.IsSymbolic() {
		return t.look()
	}
	return nil
}

// adjustTree gives everything under a folder its attributes and times, file by file.
func (t *fileTask) adjustTree(root string) error {
	return walk(t.call, abi.Walk{Path: root, Follow: t.Follow, Page: walkLimit}, func(entries []abi.File) error {
		// Backwards, because a folder's new mode may close the way to what it holds.
		for end := len(entries); end > 0; end -= adjustedAtOnce {
			if err := t.adjustEach(entries[max(end-adjustedAtOnce, 0):end]); err != nil {
				return err
			}
		}
		var err error
		// Its new mode may also have opened it.
		for _, entry := range entries {
			if entry.Error != "" && !t.call.Check {
				err = errors.Join(err, t.adjustTree(entry.Path))
			}
		}
		return err
	})
}

// adjustedAtOnce bounds the memory for the operations of one request.
const adjustedAtOnce = 10_000

func (t *fileTask) adjustEach(entries []abi.File) error {
	files, err := t.subjects(entries)
	if err != nil {
		return err
	}
	for _, file := range slices.Backward(files) {
		if _, err := t.adjust(file); err != nil {
			return err
		}
	}
	return t.batch.Send()
}

// subjects returns the files to adjust for a walk's entries: those, and with follow what their links lead to.
func (t *fileTask) subjects(entries []abi.File) ([]*abi.File, error) {
	var replies []*abi.Reply
	for i := range entries {
		entry := &entries[i]
		if t.Attributes != nil { // A walk does not tell the flags.
			replies = append(replies, t.batch.Add(t.setter.Stat(entry.Path, false)))
		} else {
			replies = append(replies, &abi.Reply{File: entry})
		}
		if entry.Type == abi.Symlink && t.Follow {
			replies = append(replies, t.batch.Try(t.setter.Stat(entry.Path, true)))
		}
	}
	if err := t.batch.Send(); err != nil {
		return nil, err
	}
	var files []*abi.File
	for _, reply := range replies {
		if reply.File != nil && reply.File.Type != abi.Absent {
			files = append(files, reply.File)
		}
	}
	return files, nil
}
