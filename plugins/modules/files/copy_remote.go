package main

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

// fromTarget is copy with remote_src.
func (a *copyArgs) fromTarget(p *placer) (*module.Result, error) {
	stat := p.batch.Add(abi.Op{Stat: &abi.Stat{Path: a.Src, Follow: true, Checksum: "sha1"}})
	old, err := p.locate(path.Base(a.Src))
	if err != nil {
		return nil, err
	}
	switch source := stat.File; {
	case source.Type == abi.Absent:
		return nil, module.Fail("Source %s not found", a.Src)
	case !strings.Contains(source.Access, "r"):
		return nil, module.Fail("Source %s not readable", a.Src)
	case source.Type == abi.Directory:
		return a.treeFromTarget(p, source, old)
	case source.Type != abi.Regular:
		return nil, fmt.Errorf("cannot copy %s: not a file, and not a directory", a.Src)
	}
	r, err := p.one(&content{File: *stat.File, onTarget: true, dated: true, whole: true}, old)
	if err != nil {
		return r, err
	}
	if !a.Force && !r.Changed {
		attrs.Describe(r.Msg("file already exists"), old)
	}
	return r.Set("src", a.Src), nil
}

func (a *copyArgs) treeFromTarget(p *placer, root, old *abi.File) (*module.Result, error) {
	t := newTree(p, a.Src, root)
	t.onTarget = true
	intoFolder := old.Path != t.Dest
	if t.inNewDest = !intoFolder && old.Type == abi.Absent && t.top != t.Dest; intoFolder && t.top == t.Dest {
		t.top = strings.TrimSuffix(t.Dest, "/") + "/" // The result has it so.
	}
	if there, err := t.alreadyThere(); err != nil || there {
		return t.result, err
	}
	follow := a.LocalFollow != nil && *a.LocalFollow
	err := walk(p.call, abi.Walk{Path: a.Src, Follow: follow, Checksum: "sha1"}, func(entries []abi.File) error {
		targets := map[int]*abi.Reply{}
		for i, entry := range entries {
			if entry.Type == abi.Symlink && follow {
				targets[i] = p.batch.Add(abi.Op{Stat: &abi.Stat{Path: entry.Path, Follow: true, Checksum: "sha1"}})
			}
		}
		if err := p.batch.Send(); err != nil {
			return err
		}
		for i, entry := range entries {
			if entry.Error != "" {
				return errors.New(entry.Error)
			}
			if target := targets[i]; target != nil && target.File.Type != abi.Absent {
				entry = *target.File
			}
			if entry.Type != abi.Directory && entry.Type != abi.Symlink && entry.Checksum == "" {
				return fmt.Errorf("cannot copy %s: it is not a readable file", entry.Path)
			}
			t.add(below(a.Src, entry.Path), &content{File: entry, onTarget: true})
		}
		return nil
	})
	if err == nil {
		err = t.ownExisting()
	}
	if err != nil {
		return nil, err
	}
	return t.place()
}

// inherit gives a write what a copy on the target takes from its source.
func (p *placer) inherit(write *abi.Write, at *placement, setter *attrs.Setter) error {
	if at.content.whole && at.old.Type != abi.Absent {
		folder, err := p.call.Stat(filewrite.Folder(at.path))
		if err != nil {
			return err
		}
		own, err := setter.Duplicate(&at.content.File, folder)
		if err != nil {
			return err
		}
		write.Mode, write.UID, write.GID = own.Mode, own.UID, own.GID
	}
	if at.content.dated {
		write.Atime, write.Mtime = &at.content.Atime, &at.content.Mtime
	}
	return nil
}

// alreadyThere reports whether the top folder exists and force is off, in which case nothing is added to it.
func (t *tree) alreadyThere() (bool, error) {
	if t.Force {
		return false, nil
	}
	top, err := t.call.Stat(t.top)
	if err != nil || top.Type == abi.Absent {
		return false, err
	}
	attrs.Describe(t.result.Msg("file already exists").Set("dest", t.top).Set("src", t.source.Path), top)
	return true, nil
}

// ownExisting gives owner and group to all that the top folder already holds, whether or not the source has it.
func (t *tree) ownExisting() error {
	if t.Owner == nil && t.Group == nil {
		return nil
	}
	if top, err := t.call.Stat(t.top); err != nil || top.Type != abi.Directory {
		return err
	}
	setter := attrs.Args{Owner: t.Owner, Group: t.Group}.Setter(t.call, t.batch)
	if err := t.batch.Send(); err != nil {
		return err
	}
	return walk(t.call, abi.Walk{Path: t.top}, func(entries []abi.File) error {
		for i := range entries {
			plan, err := setter.Queue(t.batch, &entries[i])
			if err != nil {
				return err
			}
			t.result.Changed = t.result.Changed || plan.Changes()
		}
		return t.batch.Send()
	})
}

// finishOnTarget describes the folder that mode is for, and gives it that mode if it has not got it yet.
func (t *tree) finishOnTarget() error {
	subject := t.top
	if t.inNewDest {
		subject = t.Dest
	}
	if t.inNewDest && !t.Mode.IsPreserve() {
		if _, err := t.setter.Apply(subject); err != nil {
			return err
		}
	}
	now, err := t.call.Stat(subject)
	attrs.Describe(t.result.Set("dest", subject).Set("src", t.source.Path).Set("md5sum", nil).Set("checksum", nil), now)
	return err
}

// closeFolder queues what a new folder takes from its source once it has been filled.
func (t *tree) closeFolder(path string, source *content, asked filemode.Mode) error {
	mode, err := asked.Apply(source.Mode, true, t.setter.IDs().Umask)
	t.batch.Add(abi.Op{Change: &abi.Change{Path: path, Attrs: abi.Attrs{Mode: new(mode | 0o700)}}})
	final := abi.Attrs{Mode: &mode, Atime: &source.Atime, Mtime: &source.Mtime}
	t.closing = append(t.closing, abi.Op{Change: &abi.Change{Path: path, Attrs: final}})
	return err
}
