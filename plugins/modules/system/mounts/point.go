package mounts

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/mounttable"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// A point is a path that something may be mounted on. It tells how things were when the task began.
type point struct {
	call        *module.Call
	path, table string
	mounts      *abi.Reply
	// chain describes the path and each folder above it. Those of a lost file system have errors.
	chain []*abi.Reply
}

// lookAt adds to the batch what it must know. The point can be used once the batch has been sent.
func lookAt(c *module.Call, b *module.Batch, name, fstab string) *point {
	p := &point{call: c, path: name, table: fstab, mounts: b.Try(abi.Op{Read: &abi.Read{Path: "/proc/self/mounts"}})}
	for name = path.Clean(name); ; name = path.Dir(name) {
		if p.chain = append(p.chain, b.Try(abi.Op{Stat: &abi.Stat{Path: name, Follow: true}})); name == path.Dir(name) {
			return p
		}
	}
}

// resolved returns the path as the kernel lists it, with no links in it.
func (p *point) resolved() string {
	name := path.Clean(p.path)
	for _, reply := range p.chain {
		if file := reply.File; file != nil && file.Real != "" {
			return path.Join(file.Real, strings.TrimPrefix(name, file.Path))
		}
	}
	return name
}

// top returns the last of the mounts on the path, which hides the others.
func (p *point) top() (top mounttable.Entry, mounted bool) {
	name := p.resolved()
	for line := range strings.Lines(string(p.mounts.Data)) {
		if entry, ok := mounttable.Parse(line); ok && entry.Point == name {
			top, mounted = entry, true
		}
	}
	return top, mounted
}

// isMounted also asks whether the device differs from the parent's, since a chroot may have no list of mounts.
func (p *point) isMounted() bool {
	if _, mounted := p.top(); mounted || p.mounts.Error == nil {
		return mounted
	}
	return len(p.chain) == 1 || p.isFolder() && p.chain[1].File != nil && p.chain[0].File.Device != p.chain[1].File.Device
}

func (p *point) isFolder() bool {
	file := p.chain[0].File
	return file != nil && file.Type == abi.Directory && file.Real == "" && path.IsAbs(p.path)
}

// requireSource fails unless what is mounted is this source: by name, through a link, as a bind or as a loop's file.
func (p *point) requireSource(source string) error {
	top, _ := p.top()
	if path.Clean(top.Source) == path.Clean(source) {
		return nil
	}
	b := p.call.Batch()
	given := b.Try(abi.Op{Stat: &abi.Stat{Path: source, Follow: true}})
	device := b.Try(abi.Op{Stat: &abi.Stat{Path: top.Source, Follow: true}})
	loop := b.Try(abi.Op{Read: &abi.Read{Path: "/sys/block/" + path.Base(top.Source) + "/loop/backing_file"}})
	if err := b.Send(); err != nil {
		return err
	}
	if file := given.File; file != nil && file.Type != abi.Absent {
		isSame := func(other *abi.File) bool {
			return other != nil && other.Device == file.Device && other.Inode == file.Inode
		}
		if isSame(device.File) || isSame(p.chain[0].File) || strings.TrimSpace(string(loop.Data)) == cmp.Or(file.Real, source) {
			return nil
		}
	}
	return fmt.Errorf("%s has %s mounted on it, not %s: unmount that first", p.path, top.Source, source)
}

// byFstab returns a mount command that takes the rest from the path's line in fstab.
func (p *point) byFstab(options ...string) []string {
	if p.table != usualFstab {
		options = append(options, "-T", p.table)
	}
	return slices.Concat([]string{"mount"}, options, program.Operand(p.path))
}

// run runs a command, except in check mode.
func (p *point) run(participle string, argv []string) error {
	if p.call.Check {
		return nil
	}
	reply, err := p.call.Do(program.Op(argv...))
	if err == nil && reply.Exit.Code != 0 {
		return program.Failure(p.path+" cannot be "+participle, reply.Exit)
	}
	return err
}

func (p *point) unmount() error {
	return p.run("unmounted", append([]string{"umount"}, program.Operand(p.path)...))
}

// refresh puts the options of fstab in force. Some file systems take new ones only when they are mounted afresh.
func (p *point) refresh() error {
	if p.run("remounted", p.byFstab("-o", "remount")) == nil {
		return nil
	}
	if err := p.unmount(); err != nil {
		return err
	}
	return p.run("mounted", p.byFstab())
}

// mountAnew makes the folder if there is none, and removes it again if the command fails.
func (p *point) mountAnew(argv []string) (err error) {
	var made abi.Reply
	if file := p.chain[0].File; file != nil && file.Type == abi.Absent && !p.call.Check {
		if made, err = p.call.Do(abi.Op{Mkdir: &abi.Mkdir{Path: p.path, Parents: true}}); err != nil {
			return fmt.Errorf("the mount point cannot be made: %w", err)
		}
	}
	if err = p.run("mounted", argv); err == nil {
		return nil
	}
	b := p.call.Batch()
	for _, folder := range slices.Backward(made.Paths) {
		b.Try(abi.Op{Remove: &abi.Remove{Path: folder}})
	}
	return errors.Join(err, b.Send())
}
