package attrs

import (
	"cmp"
	"strconv"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/sdk/module"
)

// State returns the word that results use for what a path is: absent, link, directory, hard or file.
func State(file *abi.File) string {
	switch {
	case file.Type == abi.Absent || file.Type == abi.Symlink || file.Type == abi.Directory:
		return string(file.Type)
	case file.Links > 1:
		return "hard"
	}
	return "file"
}

// Describe adds a file's owner, mode, state and size to a result. It adds nothing for one that is nil or absent.
func Describe(r *module.Result, file *abi.File) {
	if file == nil || file.Type == abi.Absent {
		return
	}
	r.Set("uid", file.UID).Set("gid", file.GID).
		Set("owner", cmp.Or(file.User, strconv.Itoa(file.UID))).Set("group", cmp.Or(file.Group, strconv.Itoa(file.GID))).
		Set("mode", filemode.Format(file.Mode)).Set("state", State(file))
	if file.Context != "" {
		r.Set("secontext", file.Context)
	}
	r.Set("size", file.Size)
}

// DescribePath is Describe for what is at a path now. A link is not followed.
func DescribePath(c *module.Call, r *module.Result, path string) error {
	reply, err := c.Do(abi.Op{Stat: &abi.Stat{Path: path}})
	Describe(r, reply.File)
	return err
}
