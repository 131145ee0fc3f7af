package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.file", file) }

type fileArgs struct {
	attrs.Args
	timeArgs
	Path    string `json:"path"`
	State   string `json:"state"`
	Src     string `json:"src"`
	Recurse bool   `json:"recurse"`
	Force   bool   `json:"force"`
	Follow  bool   `json:"follow"`
}

// fileTask is one run of file. Its methods queue their changes, and finish sends them.
type fileTask struct {
	fileArgs
	call   *module.Call
	batch  *module.Batch
	setter *attrs.Setter
	times  times
	result *module.Result
	diff   attrs.Plan
	// here is what is at Path, and there is where that leads. They differ only for a link.
	here, there *abi.File
	// source is where Src leads.
	source *abi.File
}

var fileStates = map[string]func(*fileTask) error{
	"file": (*fileTask).regular, "directory": (*fileTask).directory, "touch": (*fileTask).touch,
	"absent": (*fileTask).absent, "link": (*fileTask).symlink, "hard": (*fileTask).hardlink,
}

func file(c *module.Call, a fileArgs) (*module.Result, error) {
	t := &fileTask{fileArgs: a, call: c, batch: c.Batch(), result: module.NewResult()}
	if err := t.prepare(); err != nil {
		return nil, err
	}
	err := t.chooseState()
	if err == nil {
		err = fileStates[t.State](t)
	}
	if err != nil {
		attrs.Describe(t.result.Set("path", t.Path), t.here)
		t.result.Changed = false
		return t.result, err
	}
	if c.Diff {
		t.result.Diffs = []module.Diff{{Before: t.withPath(&t.diff.Before), After: t.withPath(&t.diff.After)}}
	}
	return t.result, t.finish()
}

func (t *fileTask) prepare() (err error) {
	t.setter = t.Setter(t.call, t.batch)
	clock := t.askClock(t.batch, t.State == "touch")
	if err := t.look(); err != nil {
		return err
	}
	if t.times, err = t.resolve(t.call, clock, t.State == "touch"); err != nil {
		return err
	}
	t.setter.WarnOfMissing(t.result)
	// A hard link into a folder takes the name of its source, as with ln.
	if t.Src != "" && t.State != "link" && t.State != "absent" && t.there.Type == abi.Directory && (t.State != "" || t.here == t.there) {
		t.Path = filewrite.Join(t.Path, path.Base(t.Src))
		return t.look()
	}
	return nil
}

// look describes Path and Src, in one round trip with whatever is queued.
func (t *fileTask) look() error {
	here := t.batch.Add(t.setter.Stat(t.Path, false))
	there := t.batch.Try(t.setter.Stat(t.Path, true))
	source := new(abi.Reply)
	if t.Src != "" {
		source = t.batch.Try(t.setter.Stat(t.sourcePath(), true))
	}
	if err := t.batch.Send(); err != nil {
		return err
	}
	t.here, t.there = here.File, here.File
	if t.here.Type == abi.Symlink {
		t.there = cmp.Or(there.File, &abi.File{Type: abi.Absent})
		t.there.Path = t.here.Real
	}
	t.source = cmp.Or(source.File, &abi.File{Type: abi.Absent})
	return nil
}

func (t *fileTask) chooseState() error {
	if t.State == "" && t.here.Type != abi.Absent {
		t.State = attrs.State(t.here)
	} else if t.State == "" && t.Recurse {
		t.State = "directory"
	}
	switch t.State = cmp.Or(t.State, "file"); {
	case t.Recurse && t.State != "directory":
		return errors.New("recurse option requires state to be 'directory'")
	case t.Src != "" && t.State != "link" && t.State != "hard":
		return errors.New("src option requires state to be 'link' or 'hard'")
	}
	return nil
}

// subject returns the file that the task is about: the one at Path, or with follow the one that this leads to.
func (t *fileTask) subject() *abi.File {
	if t.Follow {
		return t.there
	}
	return t.here
}

// change notes a change, and queues its operations unless this is check mode.
func (t *fileTask) change(ops ...abi.Op) {
	t.result.Changed = true
	if !t.call.Check {
		for _, op := range ops {
			t.batch.Add(op)
		}
	}
}

// adjust gives an existing file its attributes and times, and returns how they differed.
func (t *fileTask) adjust(file *abi.File) (*attrs.Plan, error) {
	plan, err := t.setter.Plan(file)
	if err != nil {
		return nil, err
	}
	if t.times.plan(plan, file); plan.Changes() {
		t.change(abi.Op{Change: &abi.Change{Path: file.Path, Follow: file.Type != abi.Symlink, Attrs: plan.Attrs}})
	}
	return plan, nil
}

// adjustShown is adjust for the file that the diff is about.
func (t *fileTask) adjustShown(file *abi.File) error {
	plan, err := t.adjust(file)
	if err != nil {
		return err
	}
	for key, before := range plan.Before.All() {
		after, _ := plan.After.Get(key)
		t.diff.Note(key, before, after)
	}
	return nil
}

// finish makes the queued changes, and describes what is then at Path.
func (t *fileTask) finish() error {
	if t.batch.Len() > 0 {
		if err := t.look(); err != nil {
			t.result.Changed = false
			return err
		}
	}
	if t.there.Type != abi.Absent {
		attrs.Describe(t.result, t.here)
	}
	return nil
}

func (t *fileTask) withPath(state *module.Object) *module.Object {
	all := module.NewObject().Set("path", t.Path)
	for key, value := range state.All() {
		all.Set(key, value)
	}
	return all
}

// followLink makes the task one about the file that Path leads to, if it is to follow links.
func (t *fileTask) followLink() {
	if t.Follow {
		t.Path, t.here = t.there.Path, t.there
	}
	t.result.Set("path", t.Path)
}

func (t *fileTask) regular() error {
	t.followLink()
	if state := attrs.State(t.here); state != "file" && state != "hard" {
		return module.Fail("file (%s) is %s, cannot continue", t.Path, state).With("state", state)
	}
	return t.adjustShown(t.here)
}

func (t *fileTask) touch() error {
	t.result.Set("dest", t.Path)
	if t.here.Type != abi.Absent {
		if t.subject().Type == abi.Absent {
			return fmt.Errorf("%s is a link to nothing: set follow to false to touch the link itself", t.Path)
		}
		err := t.adjustShown(t.subject())
		if t.result.Changed {
			t.diff.Note("state", attrs.State(t.here), "touch")
		}
		return err
	}
	t.diff.Note("state", "absent", "touch")
	if t.change(); t.call.Check {
		return nil
	}
	initial, err := t.setter.Initial(t.setter.Blank(t.Path, abi.Regular))
	if err != nil {
		return err
	}
	initial.Atime, initial.Mtime = t.times.access, t.times.modification
	t.change(abi.Op{Write: &abi.Write{Path: t.Path, Attrs: initial}})
	if err := t.look(); err != nil {
		return err
	}
	return t.setter.Finish(t.Path)
}

func (t *fileTask) absent() error {
	t.result.Set("path", t.Path).Set("state", "absent")
	if t.here.Type == abi.Absent {
		return nil
	}
	t.diff.Note("state", attrs.State(t.here), "absent")
	if t.call.Diff && t.here.Type == abi.Directory {
		if err := t.noteContent(); err != nil {
			return err
		}
	}
	t.change(abi.Op{Remove: &abi.Remove{Path: t.Path, Recursive: true}})
	return nil
}

// noteContent lists in the diff what goes with a folder.
func (t *fileTask) noteContent() error {
	var folders, files []string
	err := walk(t.call, abi.Walk{Path: t.Path}, func(entries []abi.File) error {
		for _, entry := range entries {
			if entry.Type == abi.Directory {
				folders = append(folders, entry.Path)
			} else {
				files = append(files, entry.Path)
			}
		}
		return nil
	})
	t.diff.Before.Set("path_content", module.NewObject().Set("directories", folders).Set("files", files))
	return err
}
