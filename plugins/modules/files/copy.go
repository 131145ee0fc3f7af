package main

import (
	"errors"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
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
	op := &abi.Source{Option: "src", KeepLinks: keepLinks, KeepVault: !a.Decrypt, Early: true}
	source, err := p.call.Do(abi.Op{Source: op})
	if err != nil {
		return nil, err
	}
	if source.File.Type == abi.Directory {
		t := newTree(p, a.folderName(source.File), source.File)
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
	op.Early = false
	return p.one(&content{File: *source.File, source: op}, old)
}

// folderName returns src as it decides where a folder of the controller goes. Ansible resolves "." and ".." in an
// absolute path, so that /srv/skel/. is copied as the folder skel, whereas skel/. stands for its contents.
func (a *copyArgs) folderName(found *abi.File) string {
	absolute := path.IsAbs(a.Src) || strings.HasPrefix(a.Src, "~")
	if absolute && !strings.HasSuffix(a.Src, "/") {
		return found.Path
	}
	return a.Src
}
