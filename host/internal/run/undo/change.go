package undo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// change builds one step while its operations wait.
type change struct {
	*follower
	target  *conn.Target
	batch   modcall.Batch
	step    *step
	entries map[string]*entry
	// temporary is the path that the step made for a module's own use, as the module spells it.
	temporary string
	// began is the controller's clock just before the step's time.
	began time.Time
}

func (f *follower) newChange(batch modcall.Batch) *change {
	f.mu.Lock()
	defer f.mu.Unlock()
	return &change{follower: f, target: batch.Call.Target, batch: batch, step: &step{Secret: f.secret}, entries: map[string]*entry{}}
}

// probesOf returns what must be known before an operation. A source of content comes last.
func probesOf(op abi.Op) (probes []ops.Probe) {
	for i, path := range written(op) {
		moved := op.Rename != nil && i == 0
		probe := ops.Probe{Path: path.Name, Follow: path.Follow, Tree: moved || op.Remove != nil && op.Remove.Recursive, Sum: moved}
		// With a slash at its end, a path means a link itself to those that remove it, and its folder to the others.
		if trimmed := strings.TrimRight(path.Name, "/"); trimmed != "" && (op.Remove != nil || op.Rename != nil) {
			probe.Path = trimmed
		}
		probes = append(probes, probe)
	}
	switch {
	case len(probes) == 0:
	case op.Write != nil && op.Write.From != "":
		probes = append(probes, ops.Probe{Path: op.Write.From, Follow: true, Sum: true})
	case op.Link != nil && op.Link.Hard:
		probes = append(probes, ops.Probe{Path: op.Link.Target, Sum: true})
	}
	return probes
}

// prepare looks at the operations' paths, and keeps the old contents. It returns the operations that the step covers.
func (c *change) prepare(ctx context.Context, list []abi.Op) ([]abi.Op, error) {
	var request ops.NodeRequest
	counts := make([]int, len(list))
	for i, op := range list {
		if c.writes(op) {
			probes := probesOf(op)
			request.Probes, counts[i] = append(request.Probes, probes...), len(probes)
		}
	}
	c.began = time.Now()
	reply, err := c.target.Nodes(ctx, &request)
	if err != nil {
		return nil, err
	}
	c.step.Time = reply.Time
	for i, op := range list {
		found := reply.Found[:counts[i]]
		reply.Found = reply.Found[counts[i]:]
		if len(found) == 0 {
			continue
		}
		unknown := slices.ContainsFunc(found, func(f ops.Finding) bool { return f.Node.Error != nil })
		if unknown && i > 0 { // An earlier operation may open the way.
			list = list[:i]
			break
		}
		if err := c.take(ctx, op, found); err != nil {
			return nil, err
		}
		if unknown {
			list = list[:1]
			break
		}
	}
	return list, c.keepContents(ctx)
}

// take adds the entries of one operation.
func (c *change) take(ctx context.Context, op abi.Op, found []ops.Finding) error {
	paths := written(op)
	for i, path := range paths {
		f := &found[i]
		switch {
		case c.isOwn(path.Name):
			continue
		case f.Node.Error != nil && f.Node.Type == "": // What cannot be reached cannot be changed, and the operation says why.
			continue
		case f.Node.Error != nil:
			return fmt.Errorf("%s: %w", f.Node.Path, f.Node.Error)
		case !isCanonical(f.Node.Path) || slices.ContainsFunc(slices.Concat(f.Above, f.Under), func(n ops.Node) bool { return !isCanonical(n.Path) }):
			return fmt.Errorf("the target's answer for %s makes no sense", path.Name)
		case op.Change != nil:
			c.add(f.Node, attributes)
			continue
		}
		c.addAbove(f.Above)
		e := c.add(f.Node, replaced)
		for _, node := range f.Under {
			c.add(node, replaced)
		}
		e.ByProgram = e.ByProgram || op.Exec != nil
		e.Backup = e.Backup || op.Write != nil && op.Write.Backup
	}
	if op.Exec != nil {
		c.addBehindLinks(paths, found)
		return nil
	}
	return c.expect(ctx, op, found)
}

func (c *change) add(node ops.Node, r role) *entry {
	e := c.entries[node.Path]
	if e == nil {
		e = &entry{Before: node}
		c.entries[node.Path], c.step.Entries = e, append(c.step.Entries, e)
	}
	e.Role = max(e.Role, r)
	return e
}

func (c *change) addAbove(nodes []ops.Node) {
	for _, node := range nodes {
		if node.Type == abi.Directory {
			c.add(node, holds)
		} else if node.Type == abi.Absent && c.entries[node.Path] == nil {
			c.add(node, replaced).Expected = []ops.Node{{Type: abi.Directory}}
		}
	}
}

// addBehindLinks covers a program that puts a folder in a link's place, as tar does. The paths under that then lead
// elsewhere than they do now.
func (c *change) addBehindLinks(paths []ops.Path, found []ops.Finding) {
	links := map[string]string{}
	for i, used := range paths {
		if found[i].Node.Type == abi.Symlink {
			links[used.Name] = found[i].Node.Path
		}
	}
	for _, used := range paths {
		var link, rest string
		for end := range len(used.Name) {
			if used.Name[end] == '/' && link == "" {
				link, rest = links[used.Name[:end]], used.Name[end:]
			}
		}
		for at := link + rest; link != "" && at != link && isCanonical(at); at = path.Dir(at) {
			c.add(ops.Node{Path: at, Type: abi.Absent}, replaced).ByProgram = true
		}
	}
}

// expect notes what an operation will put at its paths.
func (c *change) expect(ctx context.Context, op abi.Op, found []ops.Finding) (err error) {
	note := func(path string, node ops.Node) {
		if e := c.entries[path]; e != nil {
			e.Expected = append(e.Expected, ops.Node{Type: node.Type, Target: node.Target, SHA256: node.SHA256, DeviceType: node.DeviceType})
		}
	}
	first, last := &found[0], &found[len(found)-1]
	switch {
	case op.Write != nil && op.Write.From != "", op.Link != nil && op.Link.Hard:
		note(first.Node.Path, last.Node)
	case op.Write != nil && op.Write.Join != nil:
		replies, err := c.target.Do(ctx, conn.Batch{Ops: []abi.Op{{Stat: &abi.Stat{Join: op.Write.Join, Checksum: "sha256"}}}})
		if err != nil {
			return err
		}
		if replies[0].Error == nil { // Otherwise the write fails too, and says why.
			note(first.Node.Path, ops.Node{Type: abi.Regular, SHA256: replies[0].File.Checksum})
		}
		for _, part := range op.Write.Join.Parts {
			c.noteSecretsIn([]byte(part.Text))
			if part.Edit != nil {
				c.noteSecretsIn([]byte(part.Edit.Text))
			}
		}
	case op.Write != nil:
		node := ops.Node{Type: abi.Regular}
		node.SHA256, err = c.digestOf(op.Write)
		note(first.Node.Path, node)
	case op.Link != nil:
		note(first.Node.Path, ops.Node{Type: abi.Symlink, Target: op.Link.Target})
	case op.Mkdir != nil:
		note(first.Node.Path, ops.Node{Type: abi.Directory})
	case op.Remove != nil, op.Rename != nil:
		for _, node := range append([]ops.Node{first.Node}, first.Under...) {
			note(node.Path, ops.Node{Type: abi.Absent})
			if op.Rename != nil && c.entries[last.Node.Path] != nil {
				moved := last.Node.Path + strings.TrimPrefix(node.Path, first.Node.Path)
				c.add(ops.Node{Path: moved, Type: abi.Absent}, replaced)
				note(moved, node)
			}
		}
	}
	return err
}

// digestOf reads a write's new content, and notes if a diff of it would show a secret.
func (c *change) digestOf(op *abi.Write) (string, error) {
	sum := sha256.New()
	head := op.Data
	var rest io.Reader = strings.NewReader("")
	if op.Handle != 0 {
		content, err := c.batch.Open(op.Handle)
		if err != nil {
			return "", err
		}
		defer content.Close()
		rest = content
		if head, err = io.ReadAll(io.LimitReader(content, maxShown+1)); err != nil {
			return "", err
		}
	}
	c.noteSecretsIn(head)
	sum.Write(head)
	_, err := io.Copy(sum, rest)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// noteSecretsIn keeps undo from showing a content that has one of the run's secrets, which undo will not know.
func (c *change) noteSecretsIn(content []byte) {
	if !c.step.Secret && len(content) <= maxShown {
		text := string(content)
		c.step.Secret = c.log.Secrets.Redact(text) != text
	}
}

// noteFolderOf adds the folder that holds a path.
func (c *change) noteFolderOf(ctx context.Context, path string) error {
	reply, err := c.target.Nodes(ctx, &ops.NodeRequest{Probes: []ops.Probe{{Path: path}}})
	if err != nil {
		return err
	}
	if above := reply.Found[0].Above; len(above) == 1 && isCanonical(above[0].Path) {
		c.addAbove(above)
	}
	return nil
}

// storeTemporary stores a step for a path that has just been made.
func (c *change) storeTemporary(ctx context.Context, path string) error {
	reply, err := c.target.Nodes(ctx, &ops.NodeRequest{Probes: []ops.Probe{{Path: path}}})
	if err != nil {
		return err
	}
	node := reply.Found[0].Node
	if !isCanonical(node.Path) {
		return fmt.Errorf("the target's answer for %s makes no sense", path)
	}
	c.temporary, c.step.Time = path, reply.Time
	c.add(ops.Node{Path: node.Path, Type: abi.Absent}, replaced).Temporary = true
	return c.store()
}

// store returns once the step and its old contents are on the disk.
func (c *change) store() (err error) {
	if len(c.step.Entries) == 0 {
		return nil
	}
	c.step.Way, err = c.log.wayOf(c.target)
	if err != nil {
		return err
	}
	c.step.Number = c.log.number()
	if err := c.log.write(record{Step: c.step}); err != nil {
		return err
	}
	return c.log.file.Sync()
}

// heartbeat is how often the log is told that a program still runs.
const heartbeat = 500 * time.Millisecond

// keepAlive records how long the step has lasted, until stop is called. After a kill, that tells what the program
// wrote from what someone wrote later.
func (c *change) keepAlive() (stop func()) {
	beat := func() { c.log.note(record{Alive: &aliveRecord{Step: c.step.Number, Lasted: time.Since(c.began)}}) }
	beat()
	stopped, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		for {
			select {
			case <-stopped:
				return
			case <-time.After(heartbeat):
				beat()
			}
		}
	}()
	return func() {
		close(stopped)
		<-ended
	}
}

// finish records what the step has left, with the backups that it made. If that cannot be done, undo goes by what was
// expected, as it does after a kill.
func (c *change) finish(ctx context.Context, backups []string) {
	if c.step.Number == 0 {
		return
	}
	var request ops.NodeRequest
	for _, e := range c.step.Entries {
		request.Probes = append(request.Probes, ops.Probe{Path: e.path(), Literal: true, Sum: e.Role == replaced, Tree: e.Temporary})
	}
	for _, path := range backups {
		request.Probes = append(request.Probes, ops.Probe{Path: path, Sum: true})
	}
	reply, err := c.target.Nodes(ctx, &request)
	if err != nil {
		return
	}
	after := &afterRecord{Step: c.step.Number}
	for _, found := range reply.Found {
		after.Nodes = append(append(after.Nodes, found.Node), found.Under...)
	}
	after.Nodes = slices.DeleteFunc(after.Nodes, func(n ops.Node) bool { return !isCanonical(n.Path) })
	c.log.note(record{After: after})
}
