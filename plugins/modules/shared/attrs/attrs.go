// Package attrs gives files the mode, owner, group, SELinux label and flags that a task asks for, and describes
// them in its result. The options are those of attributes.yml.
package attrs

import (
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/chmod"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/sdk/module"
)

// Args are the options, to be embedded in a module's arguments.
type Args struct {
	Mode         filemode.Mode `json:"mode"`
	Owner        *string       `json:"owner"`
	Group        *string       `json:"group"`
	SEUser       string        `json:"seuser"`
	SERole       string        `json:"serole"`
	SEType       string        `json:"setype"`
	SELevel      string        `json:"selevel"`
	Attributes   *string       `json:"attributes"`
	UnsafeWrites *bool         `json:"unsafe_writes"`
}

// Any reports whether any attribute is asked for.
func (a Args) Any() bool {
	return a.Mode.IsSet() || a.Owner != nil || a.Group != nil || a.needsLook()
}

// needsLook reports whether a new file must be looked at before all its attributes can be set.
func (a Args) needsLook() bool {
	return a.Attributes != nil || a.SEUser+a.SERole+a.SEType+a.SELevel != ""
}

// Setter works out and makes the changes that Args ask for.
type Setter struct {
	args Args
	call *module.Call
	ids  *abi.Reply
}

// Setter adds to the batch what it must know of the target. It can be used once the batch has been sent.
func (a Args) Setter(c *module.Call, b *module.Batch) *Setter {
	ids := new(abi.IDs)
	if a.Owner != nil {
		ids.User = *a.Owner
	}
	if a.Group != nil {
		ids.Group = *a.Group
	}
	return &Setter{args: a, call: c, ids: b.Add(abi.Op{IDs: ids})}
}

// WithMode returns a setter that differs only in its mode.
func (s *Setter) WithMode(mode filemode.Mode) *Setter {
	other := *s
	other.args.Mode = mode
	return &other
}

// IDs returns what the target said of the owner, the group and the acting user.
func (s *Setter) IDs() *abi.Owner { return s.ids.Owner }

// Stat returns the operation that describes a path fully enough for Plan.
func (s *Setter) Stat(path string, follow bool) abi.Op {
	return abi.Op{Stat: &abi.Stat{Path: path, Follow: follow, Flags: s.args.Attributes != nil}}
}

// Plan is what must change about one file.
type Plan struct {
	abi.Attrs
	// Before and After hold the attributes that differ, as a diff shows them.
	Before, After module.Object
}

// Changes reports whether anything differs.
func (p *Plan) Changes() bool { return p.After.Len() > 0 }

// Note records that an attribute differs.
func (p *Plan) Note(key string, before, after any) {
	p.Before.Set(key, before)
	p.After.Set(key, after)
}

// Plan compares a file with what is asked for. A link has no mode or flags of its own.
func (s *Setter) Plan(file *abi.File) (*Plan, error) {
	p := new(Plan)
	uid, gid, err := s.owner()
	if err != nil {
		return nil, err
	}
	if err := s.planLabel(p, file); err != nil {
		return nil, err
	}
	if uid != nil && *uid != file.UID {
		p.UID = uid
		p.Note("owner", file.UID, *uid)
	}
	if gid != nil && *gid != file.GID {
		p.GID = gid
		p.Note("group", file.GID, *gid)
	}
	if file.Type == abi.Symlink {
		return p, nil
	}
	if err := s.planMode(p, file); err != nil {
		return nil, err
	}
	return p, s.planFlags(p, file)
}

func (s *Setter) owner() (uid, gid *int, err error) {
	if s.args.Owner != nil {
		if uid = &s.IDs().UID; *uid < 0 {
			return nil, nil, fmt.Errorf("chown failed: failed to look up user %s", *s.args.Owner)
		}
	}
	if s.args.Group != nil {
		if gid = &s.IDs().GID; *gid < 0 {
			return nil, nil, fmt.Errorf("chgrp failed: failed to look up group %s", *s.args.Group)
		}
	}
	return uid, gid, nil
}

func (s *Setter) planMode(p *Plan, file *abi.File) error {
	if !s.args.Mode.IsSet() {
		return nil
	}
	newOwner := p.UID != nil || p.GID != nil
	mode, err := s.args.Mode.ApplyTo(chmod.File{Mode: file.Mode, IsFolder: file.Type == abi.Directory, NewOwner: newOwner}, s.IDs().Umask)
	if err != nil {
		return err
	}
	if mode != file.Mode {
		p.Note("mode", filemode.Format(file.Mode), filemode.Format(mode))
	}
	if mode != file.Mode || newOwner {
		p.Mode = &mode
	}
	return nil
}

// Tree returns the operation that has the target change all that is under a folder. It is nil if that cannot set all
// that is asked for.
func (s *Setter) Tree(path string) (*abi.ChangeTree, error) {
	if s.args.needsLook() {
		return nil, nil
	}
	uid, gid, err := s.owner()
	return &abi.ChangeTree{Path: path, Mode: s.args.Mode.String(), UID: uid, GID: gid, Check: s.call.Check}, err
}

// Queue plans a file's changes, and adds them to the batch unless this is check mode.
func (s *Setter) Queue(b *module.Batch, file *abi.File) (*Plan, error) {
	p, err := s.Plan(file)
	if err == nil && p.Changes() && !s.call.Check {
		b.Add(abi.Op{Change: &abi.Change{Path: file.Path, Follow: file.Type != abi.Symlink, Attrs: p.Attrs}})
	}
	return p, err
}

// Apply looks at these paths without following links, and changes those that exist and differ.
func (s *Setter) Apply(paths ...string) (changed bool, err error) {
	if !s.args.Any() {
		return false, nil
	}
	b := s.call.Batch()
	replies := make([]*abi.Reply, len(paths))
	for i, path := range paths {
		replies[i] = b.Add(s.Stat(path, false))
	}
	if err := b.Send(); err != nil {
		return false, err
	}
	// Backwards, because a folder's new mode may close the way to what it holds.
	for i := len(replies) - 1; i >= 0; i-- {
		if file := replies[i].File; file.Type != abi.Absent {
			p, err := s.Queue(b, file)
			if err != nil {
				return false, err
			}
			changed = changed || p.Changes()
		}
	}
	return changed, b.Send()
}
