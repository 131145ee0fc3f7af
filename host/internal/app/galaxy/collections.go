package galaxy

import (
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/artifact"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// installCollections stages the collections that are needed and not there yet, and returns the pins of all.
func (j *job) installCollections() (pins []lock.Pin, err error) {
	c, chosen, err := j.resolve()
	if err != nil {
		return nil, err
	}
	outcomes := make([]*lock.Pin, len(chosen))
	err = j.each(len(chosen), func(i int) (err error) {
		outcomes[i], err = c.install(chosen[i])
		return about(chosen[i].String(), c.direct[chosen[i].pin.Name], err)
	})
	for _, pin := range outcomes {
		if pin != nil {
			pins = append(pins, *pin)
		}
	}
	return pins, err
}

// install returns no pin for a collection that cannot be locked.
func (c *catalog) install(one *candidate) (*lock.Pin, error) {
	there := c.installed(one.pin.Name)
	if one.adopted {
		return c.adopt(one, there), nil
	}
	_, direct := c.direct[one.pin.Name]
	named := c.ForceWithDeps || c.Force && direct
	forced := named || c.Force && one.locked
	holds := func() bool { return there != nil && there.Content != "" && there.Content == one.pin.Content && !forced }
	switch inTheWay := there != nil && there.Working && there.Dir == layout.CollectionDir(c.CollectionsDir, there.Name); {
	case holds():
		return lockable(one.pin), c.checkUneditedCollection(there)
	case inTheWay && one.build != nil && sameFile(one.build.Dir, there.Dir):
		return lockable(one.pin), nil
	case !inTheWay || named:
	case one.locked && !c.Locked && (there.Version == one.Version() || there.Version == versions.Any):
		c.Warn.At(diag.Pos{}, "%s is a link or a working copy, and stays in the place of the locked %s", there.Dir, one)
		return &one.pin, nil
	default:
		return nil, diag.Errorf(diag.Pos{}, "%s is in the way, and is a link or a working copy", there.Dir).
			WithHint("move it away, or replace it with --force-with-deps")
	}
	if err := c.fetch(one); err != nil {
		return nil, err
	}
	if holds() {
		return lockable(one.pin), c.checkUneditedCollection(there)
	}
	if !c.Force && !c.ForceWithDeps {
		if file := c.editedIn(there); file != "" {
			return nil, diag.Errorf(diag.Pos{}, "%s has been edited since it was installed", file).WithHint("--force replaces it")
		}
	}
	if err := c.place(one); err != nil {
		return nil, err
	}
	return lockable(one.pin), nil
}

// editedIn returns a file that differs from what was installed, or "". Copies in other folders are never replaced, and
// packagers change files in them.
func (j *job) editedIn(there *layout.Collection) string {
	if there == nil || there.Content == "" || there.Dir != layout.CollectionDir(j.CollectionsDir, there.Name) {
		return ""
	}
	if name := artifact.Edited(there.Dir); name != "" {
		return filepath.Join(there.Dir, name)
	}
	return ""
}

func (j *job) checkUneditedCollection(there *layout.Collection) error {
	if file := j.editedIn(there); file != "" {
		return j.reportEdit(file)
	}
	return nil
}

// adopt keeps an installed collection that meets the requirements, and finds out what to lock for it.
func (c *catalog) adopt(one *candidate, there *layout.Collection) *lock.Pin {
	if !c.locking || there.Working {
		return nil
	}
	one.pin.Server = there.Server()
	switch err := c.download(one); {
	case c.Offline:
		return lock.Find(c.old.Collections, there.Name)
	case err != nil:
		c.Warn.At(diag.Pos{}, "%s is installed, but cannot be locked yet: %s", one, err)
	case one.pin.Content != there.Content:
		c.Warn.At(diag.Pos{}, "%s is not locked, because %s differs from what the server has; --force-with-deps replaces it", one, there.Dir)
	default:
		return &one.pin
	}
	return nil
}

func (c *catalog) place(one *candidate) error {
	root, name := c.CollectionsDir, one.pin.Name
	file, err := c.archiveOf(one)
	if err != nil {
		return err
	}
	staged, err := c.change.Stage(root)
	if err != nil {
		return err
	}
	if err := artifact.Unpack(file, staged, one.manifest); err != nil {
		return err
	}
	stagedOrigin := staged + ".info"
	if one.pin.Kind == requirements.Galaxy {
		if err := layout.WriteOrigin(stagedOrigin, one.manifest.Info, one.release); err != nil {
			return err
		}
	}
	dir := layout.CollectionDir(root, name)
	c.change.Replace(root, dir, staged)
	for _, origin := range layout.Origins(root, name) {
		c.change.Replace(root, origin, "")
	}
	if one.pin.Kind == requirements.Galaxy {
		c.change.Replace(root, layout.OriginDir(root, name, one.Version()), stagedOrigin)
	}
	c.noteInstalled(one.String(), dir)
	return nil
}
