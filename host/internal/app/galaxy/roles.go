package galaxy

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// role is one that is needed.
type role struct {
	requirements.Role
	// by is the role that depends on it, or empty for the user's own requirement.
	by string
	// dir is where it belongs, and record what an installer left there.
	dir    string
	record *layout.RoleRecord

	// pin is nil for a role that cannot be locked. files is where its content is now: dir, or where it is staged.
	pin   *lock.Pin
	files string
}

// installRoles stages the roles that are asked for, then their dependencies, and so on. It returns their pins.
func (j *job) installRoles() (pins []lock.Pin, err error) {
	claimed := map[string]*role{}
	var next []*role
	claim := func(r *role) {
		first := claimed[r.Name]
		if first == nil {
			claimed[r.Name], next = r, append(next, r)
		} else if r.Version != "" && r.Key() != first.Key() && (first.pin == nil || first.pin.Version != r.Version) {
			j.Warn.At(diag.Pos{}, "the role %s is needed twice: %s needs %s, which is used, and %s needs %s",
				r.Name, first.who(), first.Key(), r.who(), r.Key())
		}
	}
	for _, wanted := range j.Roles {
		claim(&role{Role: wanted})
	}
	for len(next) > 0 {
		level := next
		next = nil
		dependencies := make([][]requirements.Role, len(level))
		err := j.each(len(level), func(i int) (err error) {
			r := level[i]
			if err = j.installRole(r); err == nil && !j.NoDeps {
				dependencies[i], err = r.dependencies()
			}
			if r.by != "" {
				return about("the role "+r.Name+", which "+r.by+" needs", diag.Pos{}, err)
			}
			return about("the role "+r.Name, r.Pos, err)
		})
		if err != nil {
			return nil, err
		}
		for i, r := range level {
			if r.pin != nil {
				pins = append(pins, *r.pin)
			}
			for _, dependency := range dependencies[i] {
				claim(&role{Role: dependency, by: r.Name})
			}
		}
	}
	return pins, nil
}

func (r *role) who() string { return cmp.Or(r.by, r.Pos.String(), "the command line") }

func (r *role) dependencies() ([]requirements.Role, error) {
	return requirements.Dependencies(r.files, nil)
}

func (j *job) installRole(r *role) error {
	r.dir = filepath.Join(j.RolesDir, r.Name)
	r.files, r.record = r.dir, layout.ReadRole(r.dir)
	old := lock.Find(j.old.Roles, r.Name)
	var pin *lock.Pin
	if old != nil && old.Requirement == r.Key() && old.Kind == r.Kind && !j.moves(r.Name) {
		pin = old
	}
	forced := j.ForceWithDeps || j.Force && (r.by == "" || old != nil && r.record != nil)
	switch {
	case r.Kind == requirements.Folder && sameFile(r.Source, r.dir):
		r.pin = &lock.Pin{Name: r.Name, Kind: r.Kind, Requirement: r.Key()}
		return nil
	case isVacant(r.dir):
	case r.record == nil && !layout.IsRole(r.dir) && (forced || r.by == ""):
		return diag.Errorf(diag.Pos{}, "%s is in the way, and has no meta/main.yml", r.dir).WithHint("move it away")
	case forced:
	case r.record == nil && r.by != "":
		r.pin = pin // The project has a role of its own by that name.
		return nil
	case r.record == nil:
		return diag.Errorf(diag.Pos{}, "%s already exists, and was not installed from anywhere", r.dir).WithHint("--force replaces it")
	default:
		return j.updateRole(r, pin, old == nil && !j.moves(r.Name))
	}
	fresh, staged, err := j.fetchRole(r.Role, pin)
	if err != nil {
		return err
	}
	return j.placeRole(r, fresh, staged)
}

func isVacant(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0 || !layout.Exists(dir)
}

// updateRole deals with a role that is installed. With adopt, whatever is there stays if it meets the requirement.
func (j *job) updateRole(r *role, pin *lock.Pin, adopt bool) error {
	sum, err := layout.RoleSum(r.dir)
	if err != nil {
		return err
	}
	record := r.record
	if adopt && r.Kind != requirements.Folder {
		switch {
		case record.Pin != nil && record.Pin.Requirement == r.Key() && r.Kind != requirements.File:
			pin = record.Pin
			pin.Name = r.Name
		case r.by != "" && j.LockPath == "" && r.Version != "" && r.Version != record.Version:
			j.Warn.At(diag.Pos{}, "%s needs %s, and the installed version is %s; --force-with-deps replaces it", r.by, r.Key(), record.Version)
			return nil
		case (record.Pin == nil || r.Kind == requirements.Galaxy && strings.HasPrefix(record.Pin.Requirement+",", r.Source+",")) && meets(record.Version, r.Role):
			return j.adoptRole(r, sum)
		}
	}
	if pin != nil && r.Kind != requirements.Folder && r.holds(*pin, sum) {
		r.pin = pin
		return cmp.Or(j.checkLocalBytes(pin, r.Source), j.checkUneditedRole(r, sum))
	}
	fresh, staged, err := j.fetchRole(r.Role, pin)
	switch {
	case err != nil:
		return err
	case r.holds(fresh, sum):
		r.pin = lockable(fresh)
		return j.checkUneditedRole(r, sum)
	case !j.isUnedited(r, sum):
		return diag.Errorf(diag.Pos{}, "%s is not what is required, and may have been edited", r.dir).WithHint("--force replaces it")
	}
	return j.placeRole(r, fresh, staged)
}

// holds reports whether what was installed is what a pin stands for. It may have been edited since.
func (r *role) holds(pin lock.Pin, sum string) bool {
	return r.record.Version == pin.Version && (sum == pin.Content || r.record.Pin != nil && r.record.Pin.Content == pin.Content)
}

func (j *job) checkUneditedRole(r *role, sum string) error {
	if r.record.Files == "" || sum == r.record.Files || sum == r.pin.Content {
		return nil
	}
	return j.reportEdit(r.dir)
}

// isUnedited reports whether replacing a role loses nothing. ansible-galaxy records no checksum, so what it installed
// is compared with the lock file, or else with its source.
func (j *job) isUnedited(r *role, sum string) bool {
	if old := lock.Find(j.old.Roles, r.Name); sum == r.record.Files || old != nil && sum == old.Content {
		return true
	}
	if r.record.Files != "" {
		return false
	}
	original, err := j.fetchInstalledVersion(r)
	return err == nil && original.Content == sum
}

func (j *job) fetchInstalledVersion(r *role) (lock.Pin, error) {
	wanted := r.Role
	wanted.Version = r.record.Version
	pin, _, err := j.fetchRole(wanted, nil)
	return pin, err
}

// adoptRole keeps a role that meets its requirement, and finds out what to lock for it.
func (j *job) adoptRole(r *role, sum string) error {
	if !j.locking {
		return nil
	}
	pin, err := j.fetchInstalledVersion(r)
	switch {
	case err != nil:
		j.Warn.At(diag.Pos{}, "the role %s is installed, but cannot be locked yet: %s", r.Name, err)
	case !r.holds(pin, sum):
		j.Warn.At(diag.Pos{}, "the role %s is not locked, because %s differs from its source; --force replaces it", r.Name, r.dir)
	default:
		pin.Requirement = r.Key()
		r.pin = &pin
	}
	return nil
}

func (j *job) placeRole(r *role, pin lock.Pin, staged string) error {
	if err := layout.RecordRole(staged, pin); err != nil {
		return err
	}
	r.pin, r.files = lockable(pin), staged
	j.change.Replace(j.RolesDir, r.dir, staged)
	j.noteInstalled(strings.TrimSuffix(r.Name+" ("+cmp.Or(pin.Version, pin.Commit)+")", " ()"), r.dir)
	return nil
}

// lockable leaves out what a folder holds today: it is someone's working copy, and installs follow it.
func lockable(pin lock.Pin) *lock.Pin {
	if pin.Kind == requirements.Folder {
		return &lock.Pin{Name: pin.Name, Kind: pin.Kind, Requirement: pin.Requirement, Version: pin.Version}
	}
	return &pin
}
