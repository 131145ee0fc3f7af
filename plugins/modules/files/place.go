package main

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

// md5Limit is the size of the largest file whose result has md5sum, which costs another reading of it.
const md5Limit = 32 << 20

// placeArgs are what copy, template and assemble ask of the files that they put in place.
type placeArgs struct {
	filewrite.Args
	Dest          string        `json:"dest"`
	Follow        bool          `json:"follow"`
	Force         bool          `json:"force"`
	DirectoryMode filemode.Mode `json:"directory_mode"`
	Checksum      string        `json:"checksum"`
}

// content is what a file must hold. With a Handle it is on the controller; otherwise it is data or join, unless it is the
// target's own file at Path.
type content struct {
	abi.File
	data     []byte
	join     *abi.Content
	onTarget bool
	// dated says that the copy gets the source's times. With whole, nothing is kept of a file that it replaces.
	dated, whole bool
	// source, if set, gets the Checksum while that is empty.
	source *abi.Source
}

// awaitChecksum waits for the checksum of a large file on the controller.
func (c *content) awaitChecksum(call *module.Call) error {
	if c.Checksum != "" || c.source == nil {
		return nil
	}
	reply, err := call.Do(abi.Op{Source: c.source})
	if err == nil {
		c.Checksum = reply.File.Checksum
	}
	return err
}

// privateMode is that of content which is in no file, as it is of a temporary file.
const privateMode = 0o600

// held returns content that is in memory.
func held(data []byte) *content {
	sum := sha1.Sum(data)
	return &content{File: abi.File{Type: abi.Regular, Mode: privateMode, Size: int64(len(data)), Checksum: hex.EncodeToString(sum[:])}, data: data}
}

// placer puts content in place, where it is not there yet.
type placer struct {
	placeArgs
	call   *module.Call
	batch  *module.Batch
	setter *attrs.Setter
	result *module.Result
	// diffs describe the content that changed, in diff mode.
	diffs []*module.Object
}

func newPlacer(c *module.Call, a placeArgs) *placer {
	return &placer{placeArgs: a, call: c, batch: c.Batch(), result: module.NewResult()}
}

// look queues a description of a file that may have to be replaced.
func (p *placer) look(path string, follow bool) *abi.Reply {
	if p.setter == nil {
		p.setter = p.Setter(p.call, p.batch)
	}
	op := p.setter.Stat(path, follow)
	if p.Force {
		op.Stat.Checksum = "sha1"
	}
	return p.batch.Add(op)
}

// locate describes the file that Dest stands for. If Dest is a folder, that is the file of this name in it.
func (p *placer) locate(name string) (*abi.File, error) {
	dest := p.look(p.Dest, p.Follow)
	var inside *abi.Reply
	if name != "" {
		inside = p.look(filewrite.Join(p.Dest, name), p.Follow)
	}
	if err := p.batch.Send(); err != nil {
		return nil, err
	}
	folder, err := leadsToFolder(p.call, dest.File, true)
	switch {
	case !folder && !strings.HasSuffix(p.Dest, "/"):
		return dest.File, nil
	case name == "":
		return nil, errors.New("can not use content with a dir as dest")
	}
	return inside.File, err
}

// placement is what must be done about one file.
type placement struct {
	content *content
	old     *abi.File
	// path is where the content goes, which with follow is where a link leads.
	path string
	// rewrite says that the content differs. If it does not, plan may hold attributes that do.
	rewrite bool
	plan    *attrs.Plan
	written *abi.Reply
}

func (p *placer) decide(c *content, old *abi.File) (*placement, error) {
	if old.Type != abi.Absent || p.Checksum != "" {
		if err := c.awaitChecksum(p.call); err != nil {
			return nil, err
		}
	}
	at := &placement{content: c, old: old, path: old.Path}
	if old.Type != abi.Symlink && old.Type != abi.Absent {
		at.path = cmp.Or(old.Real, old.Path)
	}
	if old.Type == abi.Directory && p.Force {
		return nil, fmt.Errorf("%s is a directory, and cannot be replaced by a file", old.Path)
	}
	at.rewrite = old.Type == abi.Absent || p.Force && (old.Type != abi.Regular || old.Checksum != c.Checksum)
	if at.rewrite && p.Checksum != "" && p.Checksum != c.Checksum {
		return nil, module.Fail("the source does not have the expected checksum, so it was not copied").
			With("checksum", c.Checksum).With("expected_checksum", p.Checksum)
	}
	return at, nil
}

// queue adds a placement's operations to the batch. The setter is for that one file.
func (p *placer) queue(at *placement, setter *attrs.Setter) (err error) {
	if !at.rewrite {
		if p.Force {
			at.plan, err = setter.Queue(p.batch, at.old)
			p.result.Changed = p.result.Changed || err == nil && at.plan.Changes()
		}
		return err
	}
	if p.result.Changed = true; p.call.Check {
		return nil
	}
	write := abi.Write{Path: at.path, Data: at.content.data, Handle: at.content.Handle, Join: at.content.join}
	if at.content.onTarget {
		write.From = at.content.Path
	}
	op, err := p.Op(setter, at.old, write)
	if err == nil {
		err = p.inherit(op.Write, at, setter)
	}
	if err == nil {
		at.written = p.batch.Add(op)
	}
	return err
}

// setterFor returns the setter for a file with this content.
func (p *placer) setterFor(c *content) *attrs.Setter {
	if p.Mode.IsPreserve() {
		return p.setter.WithMode(filemode.Of(c.Mode))
	}
	return p.setter
}

// mkdir queues the making of a folder and its parents, unless this is check mode.
func (p *placer) mkdir(path string) (*abi.Reply, error) {
	if p.call.Check {
		return new(abi.Reply), nil
	}
	op, err := p.setter.WithMode(p.DirectoryMode).Mkdir(path)
	return p.batch.Add(op), err
}

// send performs what is queued for these placements, and finishes the folders that were made on the way.
func (p *placer) send(placements []*placement, folders []*abi.Reply) error {
	err := p.batch.Send()
	var written, made []string
	for _, at := range placements {
		switch {
		case at.written == nil:
		case at.written.Error == nil:
			written = append(written, at.path)
		case at.written.Error.Code != abi.CodeSkipped:
			return p.explain(at)
		}
	}
	if err != nil {
		return err
	}
	for _, reply := range folders {
		made = append(made, reply.Paths...)
	}
	return cmp.Or(p.setter.Finish(written...), p.setter.WithMode(p.DirectoryMode).FinishFolders(made...))
}

func (p *placer) explain(at *placement) error {
	folder := filewrite.Folder(at.path)
	if found, err := p.call.Stat(folder); err == nil && found.Type == abi.Absent {
		return module.Fail("Destination directory %s does not exist", folder)
	}
	return filewrite.Explain(at.written)
}

// one puts a single file in place, and reports on it.
func (p *placer) one(c *content, old *abi.File) (*module.Result, error) {
	at, err := p.decide(c, old)
	if err != nil {
		return nil, err
	}
	if !at.rewrite && !p.Force {
		return p.result.Set("dest", at.path).Set("src", c.Path), nil
	}
	if err := p.noteDiffs([]*placement{at}); err != nil {
		return nil, err
	}
	var folders []*abi.Reply
	if old.Type == abi.Absent && strings.HasSuffix(p.Dest, "/") {
		made, err := p.mkdir(p.Dest)
		if err != nil {
			return nil, err
		}
		folders = append(folders, made)
	}
	if err := p.queue(at, p.setterFor(c)); err != nil {
		return nil, err
	}
	now := &abi.Reply{File: old}
	if p.batch.Len() > 0 {
		now = p.batch.Add(at.lookAgain())
	}
	if err := cmp.Or(p.send([]*placement{at}, folders), c.awaitChecksum(p.call)); err != nil {
		return module.NewResult().Set("checksum", c.Checksum), err
	}
	p.report(at, now.File)
	return p.result, nil
}

func (at *placement) lookAgain() abi.Op {
	op := &abi.Stat{Path: at.path}
	if at.rewrite && at.content.Size <= md5Limit {
		op.Checksum = "md5"
	}
	return abi.Op{Stat: op}
}

// report describes a single file, as it is now.
func (p *placer) report(at *placement, now *abi.File) {
	r := p.result.Set("diff", p.diffs).Set("dest", at.path).Set("checksum", at.content.Checksum)
	if at.written != nil {
		r.Set("src", cmp.Or(at.content.Path, at.path))
		if now.Checksum != "" { // A missing one fails where it is used, and a null would equal any other.
			r.Set("md5sum", now.Checksum)
		}
		if at.written.Path != "" {
			r.Set("backup_file", at.written.Path)
		}
	} else if !at.rewrite {
		r.Set("path", at.path)
	}
	if p.call.Diff && at.plan != nil {
		r.Diffs = []module.Diff{{Before: at.plan.Before.Set("path", at.path), After: at.plan.After.Set("path", at.path)}}
	}
	attrs.Describe(r, now)
}
