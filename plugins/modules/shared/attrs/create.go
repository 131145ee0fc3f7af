package attrs

import (
	"cmp"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/chmod"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/sdk/module"
)

// Blank describes a file or folder as it would be if it were made now, with no attributes asked for.
func (s *Setter) Blank(path string, kind abi.FileType) *abi.File {
	mode := uint32(0o666)
	if kind == abi.Directory {
		mode = 0o777
	}
	ids := s.IDs()
	return &abi.File{Path: path, Type: kind, Mode: mode &^ ids.Umask, UID: ids.SelfUID, GID: ids.SelfGID}
}

// Initial returns the attributes to create a file with, in place of one like base. Call Finish once it is there.
func (s *Setter) Initial(base *abi.File) (a abi.Attrs, err error) {
	if a.UID, a.GID, err = s.owner(); err != nil {
		return a, err
	}
	if s.args.Attributes != nil {
		if _, err := applyFlags(*s.args.Attributes, 0); err != nil {
			return a, err
		}
	}
	inherited := base.Mode
	if base.Type == abi.Regular && (a.UID != nil && *a.UID != base.UID || a.GID != nil && *a.GID != base.GID) {
		inherited = chmod.AfterChown(inherited)
	}
	if a.Context, err = s.label(base.Context); err != nil || !s.args.Mode.IsSet() && inherited == base.Mode {
		return a, err
	}
	mode, err := s.args.Mode.Apply(inherited, base.Type == abi.Directory, s.IDs().Umask)
	a.Mode = &mode
	return a, err
}

// Duplicate is Initial for a copy of source that takes over nothing from the file that it replaces in folder: it has
// the source's mode, and belongs to whom a new file would.
func (s *Setter) Duplicate(source, folder *abi.File) (abi.Attrs, error) {
	base := s.Blank(source.Path, abi.Regular)
	const setGID = 0o2000
	if folder.Mode&setGID != 0 {
		base.GID = folder.GID
	}
	if base.Mode = source.Mode; base.UID != source.UID || base.GID != source.GID {
		base.Mode = chmod.AfterChown(base.Mode)
	}
	a, err := s.Initial(base)
	a.Mode, a.UID, a.GID = cmp.Or(a.Mode, &base.Mode), cmp.Or(a.UID, &base.UID), cmp.Or(a.GID, &base.GID)
	return a, err
}

// Finish gives new files what Initial could not: their flags, and a label that builds on the one that they were
// given. It costs nothing unless those are asked for.
func (s *Setter) Finish(paths ...string) error {
	if !s.args.needsLook() {
		return nil
	}
	_, err := s.WithMode(filemode.Mode{}).Apply(paths...)
	return err
}

// Mkdir returns the operation that makes a folder and its missing parents. Pass what it made to FinishFolders.
func (s *Setter) Mkdir(path string) (abi.Op, error) {
	initial, err := s.Initial(s.Blank(path, abi.Directory))
	if s.args.Mode.IsSymbolic() {
		initial.Mode = nil // It builds on what the folder inherits.
	}
	return abi.Op{Mkdir: &abi.Mkdir{Path: path, Parents: true, Attrs: initial}}, err
}

// FinishFolders is Finish for the folders that Mkdir made.
func (s *Setter) FinishFolders(paths ...string) error {
	if !s.args.Mode.IsSymbolic() {
		return s.Finish(paths...)
	}
	_, err := s.Apply(paths...)
	return err
}

// WarnOfMissing tells the user, in check mode, of an owner or group that the target does not have yet.
func (s *Setter) WarnOfMissing(r *module.Result) {
	if !s.call.Check {
		return
	}
	const advice = ": a real run has to create it before this task"
	if s.args.Owner != nil && s.IDs().UID < 0 {
		r.Warn("failed to look up user %s"+advice, *s.args.Owner)
	}
	if s.args.Group != nil && s.IDs().GID < 0 {
		r.Warn("failed to look up group %s"+advice, *s.args.Group)
	}
}
