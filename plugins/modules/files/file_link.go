package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

// sourcePath returns what Src names. A symbolic link's relative target starts at the link.
func (t *fileTask) sourcePath() string {
	if t.State == "hard" || strings.HasPrefix(t.Src, "/") {
		return t.Src
	}
	return filewrite.Join(filewrite.Folder(t.Path), t.Src)
}

func (t *fileTask) reportLink() {
	t.result.Set("dest", t.Path).Set("src", nil)
	if t.Src != "" {
		t.result.Set("src", t.Src)
	}
}

func (t *fileTask) symlink() error {
	if t.Src == "" && t.Follow && t.there.Type != abi.Absent {
		t.Src, t.source = t.here.Target, t.there
	}
	t.reportLink()
	if t.here.Type != abi.Symlink || t.Src != "" && t.Src != t.here.Target {
		if err := t.makeSymlink(); err != nil || t.call.Check {
			return err
		}
	} else if err := t.checkSource(); err != nil {
		return err
	}
	if t.subject().Type == abi.Absent {
		t.result.Warn("%s is a link to nothing, so there is no file to give attributes to; set follow to false to mean the link itself", t.Path)
		return nil
	}
	return t.adjustShown(t.subject())
}

func (t *fileTask) checkSource() error {
	if t.Src != "" && t.source.Type == abi.Absent && !t.Force {
		return fmt.Errorf("src file does not exist: %s; set force to true to link to it all the same", t.sourcePath())
	}
	return nil
}

func (t *fileTask) makeSymlink() error {
	if t.Src == "" {
		return errors.New("src is required for creating new symlinks")
	}
	if err := t.checkSource(); err != nil {
		return err
	}
	switch state := attrs.State(t.here); {
	case t.here.Type == abi.Symlink:
		t.diff.Note("src", t.here.Target, t.Src)
	case t.here.Type != abi.Absent && !t.Force:
		return fmt.Errorf("refusing to convert from %s to symlink for %s; set force to true to replace it", state, t.Path)
	default:
		t.diff.Note("state", state, "link")
	}
	return t.link(abi.Link{Path: t.Path, Target: t.Src})
}

func (t *fileTask) hardlink() error {
	t.reportLink()
	state := attrs.State(t.here)
	switch {
	case t.Src == "" && state != "hard":
		return errors.New("src is required for creating new hardlinks")
	case t.Src == "":
		return t.adjustShown(t.here)
	case t.source.Type == abi.Absent:
		return errors.New("src does not exist")
	}
	source := t.source
	if !t.Follow && source.Real != "" {
		reply, err := t.call.Do(t.setter.Stat(t.Src, false))
		if err != nil {
			return err
		}
		source = reply.File
	}
	if source.Inode != t.here.Inode || source.Device != t.here.Device {
		if state != "absent" && state != "link" && !t.Force {
			return module.Fail("Cannot link, because another %s is at %s; set force to true to replace it", t.here.Type, t.Path)
		}
		t.diff.Note("state", state, "hard")
		target := t.Src
		if t.Follow {
			target = cmp.Or(source.Real, t.Src)
		}
		if err := t.link(abi.Link{Path: t.Path, Target: target, Hard: true}); err != nil || t.call.Check {
			return err
		}
	}
	return t.adjustShown(t.here)
}

// link puts a link in the place of what is at Path, which may be an empty folder, and looks again.
func (t *fileTask) link(link abi.Link) error {
	if t.here.Type == abi.Directory {
		inside, err := t.call.Do(abi.Op{Walk: &abi.Walk{Path: t.Path, Depth: 1}})
		if err != nil {
			return err
		}
		if len(inside.Files) > 0 {
			return fmt.Errorf("the directory %s is not empty, so it cannot be replaced by a link", t.Path)
		}
		t.change(abi.Op{Remove: &abi.Remove{Path: t.Path}})
	}
	if t.change(abi.Op{Link: &link}); t.call.Check {
		return nil
	}
	return t.look()
}
