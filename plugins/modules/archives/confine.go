package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// member is one entry of an archive.
type member struct {
	name   string
	folder bool
	// replacesLink says that this folder takes the place of a link of its name, and does not follow it.
	replacesLink bool
}

// place returns a member's path under dest, which is empty for dest itself.
func (m member) place() string { return path.Clean("/" + m.name)[1:] }

// passages returns the folders in dest that unpacking goes through as they are now. It fails for a member whose
// name leads out of dest, or might through a link in the archive.
func passages(members []member) (folders []string, err error) {
	notFolder := map[string]bool{}
	for _, m := range members {
		if slices.Contains(strings.Split(m.name, "/"), "..") {
			return nil, fmt.Errorf("the archive has the member %q, whose name leads upwards", m.name)
		}
		notFolder[m.place()] = notFolder[m.place()] || !m.folder
	}
	listed, replaced := map[string]bool{}, map[string]bool{}
	for _, m := range members {
		var through []string
		for above := path.Dir(m.place()); above != "."; above = path.Dir(above) {
			if notFolder[above] {
				return nil, fmt.Errorf("the archive has the member %q under %q, which is not a folder", m.name, above)
			}
			through = append(through, above)
		}
		for _, folder := range through {
			if !listed[folder] && !replaced[folder] {
				listed[folder], folders = true, append(folders, folder)
			}
		}
		replaced[m.place()] = m.replacesLink
	}
	return folders, nil
}

// confine fails if a member would land outside dest: by its name, or through a link.
func (t *task) confine(members []member) error {
	folders, err := passages(members)
	if err != nil {
		return fmt.Errorf("%s was not unpacked: %w", t.Src, err)
	}
	if slices.Contains(t.ExtraOpts, keepLinks) {
		return nil
	}
	b := t.call.Batch()
	var found []*abi.Reply
	for _, folder := range folders {
		found = append(found, b.Try(abi.Op{Stat: &abi.Stat{Path: t.path(folder)}}))
	}
	if err := b.Send(); err != nil {
		return err
	}
	for _, reply := range found {
		if link := reply.File; link != nil && link.Type == abi.Symlink {
			if inside, err := t.contains(link.Real); err != nil {
				return err
			} else if !inside {
				return fmt.Errorf("%s was not unpacked: it would write through the link %s to %s, outside dest; "+
					"unpack that part there with include, or for tar put %s in extra_opts", t.Src, link.Path, link.Real, keepLinks)
			}
		}
	}
	return nil
}

// keepLinks is the option with which a user tells tar to follow the links that are in dest.
const keepLinks = "--keep-directory-symlink"

// contains reports whether dest is, or is above, a path that has no links in it.
func (t *task) contains(resolved string) (bool, error) {
	b := t.call.Batch()
	above := []*abi.Reply{b.Try(abi.Op{Stat: &abi.Stat{Path: "/"}})}
	for ; len(resolved) > 1; resolved = path.Dir(resolved) {
		above = append(above, b.Try(abi.Op{Stat: &abi.Stat{Path: resolved}}))
	}
	err := b.Send()
	return slices.ContainsFunc(above, func(reply *abi.Reply) bool {
		return reply.File != nil && reply.File.Inode == t.dest.Inode && reply.File.Device == t.dest.Device
	}), err
}
