package main

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.copy", copyModule) }

type copyArgs struct {
	placeArgs
	Src         string       `json:"src"`
	Content     *contentText `json:"content"`
	RemoteSrc   bool         `json:"remote_src"`
	Decrypt     bool         `json:"decrypt"`
	LocalFollow *bool        `json:"local_follow"`
}

func copyModule(c *module.Call, a copyArgs) (*module.Result, error) {
	p := newPlacer(c, a.placeArgs)
	switch {
	case a.Src == "" && a.Content == nil:
		return nil, errors.New("src (or content) is required")
	case a.Src != "" && a.Content != nil:
		return nil, errors.New("src and content are mutually exclusive")
	case a.Dest == "":
		return nil, errors.New("dest is required")
	case a.Content != nil:
		old, err := p.locate("")
		if err != nil {
			return nil, err
		}
		return p.one(held([]byte(*a.Content)), old)
	case a.RemoteSrc:
		return a.fromTarget(p)
	}
	return a.fromController(p)
}

func (a *copyArgs) fromController(p *placer) (*module.Result, error) {
	keepLinks := a.LocalFollow != nil && !*a.LocalFollow
	source, err := p.call.Do(abi.Op{Source: &abi.Source{Option: "src", KeepLinks: keepLinks, KeepVault: !a.Decrypt}})
	if err != nil {
		return nil, err
	}
	if source.File.Type == abi.Directory {
		t := newTree(p, a.Src, source.File)
		for _, entry := range source.Files {
			name := entry.Path
			entry.Path = source.File.Path + "/" + name
			t.add(name, &content{File: entry})
		}
		return t.place()
	}
	old, err := p.locate(path.Base(a.Src))
	if err != nil {
		return nil, err
	}
	return p.one(&content{File: *source.File}, old)
}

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
		return a.treeFromTarget(p, source)
	case source.Type != abi.Regular:
		return nil, fmt.Errorf("cannot copy %s: not a file, and not a directory", a.Src)
	}
	r, err := p.one(&content{File: *stat.File, onTarget: true}, old)
	if err != nil {
		return r, err
	}
	if !a.Force && !r.Changed {
		attrs.Describe(r.Msg("file already exists"), old)
	}
	return r.Set("src", a.Src), nil
}

func (a *copyArgs) treeFromTarget(p *placer, root *abi.File) (*module.Result, error) {
	t := newTree(p, a.Src, root)
	t.onTarget = true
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
	if err != nil {
		return nil, err
	}
	return t.place()
}
