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
	listed := map[string]bool{}
	for _, m := range members {
		for above := path.Dir(m.place()); above != "."; above = path.Dir(above) {
			if notFolder[above] {
				return nil, fmt.Errorf("the archive has the member %q under %q, which is not a folder", m.name, above)
			}
			if !listed[above] {
				listed[above], folders = true, append(folders, above)
			}
		}
	}
	return folders, nil
}

// confine fails if the archive could choose where a member lands: by its name, or through a link that it brings.
// A link that is in dest already is the administrator's, and is followed wherever it leads.
func (t *task) confine(members []member) error {
	folders, err := passages(members)
	if err != nil {
		return fmt.Errorf("%s was not unpacked: %w", t.Src, err)
	}
	b := t.call.Batch()
	found := map[string]*abi.Reply{}
	for _, folder := range folders {
		found[folder] = b.Try(abi.Op{Stat: &abi.Stat{Path: t.path(folder)}})
	}
	if err := b.Send(); err != nil {
		return err
	}
	if !slices.ContainsFunc(folders, func(folder string) bool { return isLink(found[folder]) }) {
		return nil
	}
	// The administrator's links give places second names, under which the archive's own could be on a member's way.
	ways, err := traceWays(t.call, t.Dest, found)
	if err != nil {
		return err
	}
	for _, m := range members {
		if at := path.Join(ways.real[path.Dir(m.place())], path.Base(m.place())); !m.folder && ways.passed[at] {
			return fmt.Errorf("%s was not unpacked: it would replace %s by its member %q, which is not a folder, and write through that",
				t.Src, at, m.name)
		}
	}
	return nil
}

func isLink(reply *abi.Reply) bool { return reply.File != nil && reply.File.Type == abi.Symlink }
