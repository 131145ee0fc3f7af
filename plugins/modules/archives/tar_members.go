package main

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// tarMembers does what GNU tar would, with the members that the engine has read.
type tarMembers struct {
	*tarFormat
	// files, members and found run in step. found has what is at each place before anything is unpacked.
	files   []abi.File
	members []member
	found   []*abi.File
}

// withMembers returns f itself wherever it is not certain what tar would do.
func (f *tarFormat) withMembers() format {
	files := f.readMembers()
	exclude := slices.Concat(f.options.exclude, f.Exclude)
	unusual := slices.ContainsFunc(exclude, func(pattern string) bool { return !isPlainPattern(pattern) })
	if !f.options.understood || f.KeepNewer || unusual {
		return f
	}
	m, used, places := &tarMembers{tarFormat: f}, map[string]bool{}, map[string]bool{}
	for _, file := range files {
		wanted := slices.IndexFunc(f.Include, func(name string) bool { return includes(name, file.Path) })
		if len(f.Include) > 0 && wanted < 0 {
			continue
		}
		if wanted >= 0 {
			used[f.Include[wanted]] = true
		}
		if slices.ContainsFunc(exclude, func(pattern string) bool { return excludes(pattern, file.Path) }) {
			continue
		}
		entry := member{name: f.options.stripped(file.Path), folder: file.Type == abi.Directory}
		if entry.folder && entry.name != "" && !strings.HasSuffix(entry.name, "/") {
			entry.name += "/"
		}
		if file.Type == abi.Regular && file.Handle == 0 {
			file.Target = member{name: f.options.stripped(file.Target)}.place()
			if !places[file.Target] || file.Target == entry.place() {
				return f
			}
		}
		places[entry.place()] = entry.name != "" && !entry.folder
		m.files, m.members = append(m.files, file), append(m.members, entry)
	}
	if len(m.files) == 0 || len(used) < len(f.Include) { // tar has the message for these.
		return f
	}
	return m
}

func (m *tarMembers) list() ([]member, error) { return m.members, nil }

func (m *tarMembers) isRoot() bool { return m.setter.IDs().SelfUID == 0 }

// look describes each member's place, and gives the members the target's ids for the names of their owners.
func (m *tarMembers) look() error {
	b := m.call.Batch()
	found, owners := make([]*abi.Reply, len(m.files)), map[abi.IDs]*abi.Reply{}
	for i, file := range m.files {
		found[i] = b.Add(abi.Op{Stat: &abi.Stat{Path: m.path(m.members[i].place()), Checksum: "sha1"}})
		if names := (abi.IDs{User: file.User, Group: file.Group}); owners[names] == nil {
			owners[names] = b.Add(abi.Op{IDs: &names})
		}
	}
	if err := b.Send(); err != nil {
		return err
	}
	for i := range m.files {
		file := &m.files[i]
		owner := owners[abi.IDs{User: file.User, Group: file.Group}].Owner
		if file.User != "" && owner.UID >= 0 {
			file.UID = owner.UID
		}
		if file.Group != "" && owner.GID >= 0 {
			file.GID = owner.GID
		}
		m.found = append(m.found, found[i].File)
	}
	return nil
}

func (m *tarMembers) differences([]member) (lines []string, err error) {
	if err := m.look(); err != nil {
		return nil, err
	}
	byPlace := map[string]*abi.File{}
	for i, entry := range m.members {
		if entry.name == "" {
			continue
		}
		byPlace[entry.place()] = m.found[i]
		if how := m.difference(&m.files[i], m.found[i], byPlace); how != "" {
			lines = append(lines, rawtext.Unescape(strings.TrimSuffix(entry.name, "/"))+": "+how)
		}
	}
	return lines, nil
}

// difference finds what tarFormat counts in the output of tar --diff.
func (m *tarMembers) difference(file, old *abi.File, byPlace map[string]*abi.File) string {
	const second = int64(1e9)
	oldTime := old.Mtime
	if file.Mtime%second == 0 { // Most formats of tar have whole seconds only.
		oldTime -= oldTime % second
	}
	switch {
	case old.Type == abi.Absent:
		return "No such file or directory"
	case file.Type == abi.Symlink:
		return textIf(old.Type == abi.Symlink && old.Target != file.Target, "Symlink differs")
	case file.Type == abi.Regular && file.Handle == 0:
		other := byPlace[file.Target]
		return textIf(other.Inode != old.Inode || other.Device != old.Device, "Not linked to "+file.Target)
	case old.Type != file.Type:
		return "File type differs"
	case old.Mode != file.Mode && !m.Mode.IsSet():
		return "Mode differs"
	case file.Type == abi.Directory:
		return ""
	case m.isRoot() && m.Owner == nil && old.UID != file.UID:
		return "Uid differs"
	case m.isRoot() && m.Group == nil && old.GID != file.GID:
		return "Gid differs"
	case oldTime != file.Mtime:
		return "Mod time differs"
	}
	return textIf(old.Size != file.Size || old.Checksum != "" && old.Checksum != file.Checksum, "Contents differ")
}

func textIf(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func (m *tarMembers) extract([]member) error {
	const permissions = 0o777
	w := m.newWriter()
	exact := m.isRoot() && !m.options.noSamePermissions
	for i, entry := range m.members {
		if entry.name == "" {
			continue
		}
		file, old := &m.files[i], m.found[i]
		mode := file.Mode
		if !exact {
			mode &= permissions &^ m.setter.IDs().Umask
		}
		attrs := abi.Attrs{Mode: &mode, Mtime: &file.Mtime}
		if m.isRoot() && !m.options.noSameOwner {
			attrs.UID, attrs.GID = &file.UID, &file.GID
		}
		if !entry.folder {
			w.file(entry.place(), file, old, attrs)
			continue
		}
		made := w.folder(entry.place(), old)
		if !exact {
			mode |= w.specialBits(entry.place(), old, made)
		}
		w.changeLast(entry.place(), attrs)
	}
	return w.finish()
}
