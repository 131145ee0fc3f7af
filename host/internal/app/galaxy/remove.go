package galaxy

import (
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// RemoveRole deletes a role from a folder of roles, and reports whether it was there. As in Ansible, a folder that has
// no meta file is not taken for a role.
func RemoveRole(root, name string) (removed bool, err error) {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return false, diag.Errorf(diag.Pos{}, "%q is not a role's name", name)
	}
	dir := filepath.Join(root, name)
	if !layout.IsRole(dir) {
		return false, nil
	}
	return true, remove(root, dir)
}

// RemoveCollection deletes a collection from under ansible_collections, and reports whether it was there.
func RemoveCollection(root, name string) (removed bool, err error) {
	if !requirements.IsCollectionName(name) {
		return false, diag.Errorf(diag.Pos{}, "%q is not a collection's name, which is namespace.name", name)
	}
	c := layout.ReadCollection(root, name)
	if c == nil {
		return false, nil
	}
	if c.Working {
		return false, diag.Errorf(diag.Pos{}, "%s is a link or a working copy", c.Dir).WithHint("remove it yourself")
	}
	return true, remove(root, append(layout.Origins(root, name), c.Dir)...)
}

func remove(root string, dirs ...string) error {
	var change layout.Change
	defer change.Close()
	for _, dir := range dirs {
		change.Replace(root, dir, "")
	}
	return change.Commit(func() error { return nil })
}
