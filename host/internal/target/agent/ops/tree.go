package ops

import (
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/chmod"
)

// treeChanger carries out a ChangeTree.
type treeChanger struct {
	*batchRun
	op *abi.ChangeTree
	// count is how many files differed.
	count int
}

func (c *batchRun) changeTree(op *abi.ChangeTree) (count int, err error) {
	path := c.abs(op.Path)
	root, err := inspect(path, true)
	if err != nil {
		return 0, err
	}
	names, err := list(path)
	if err != nil {
		return 0, err
	}
	t := treeChanger{batchRun: c, op: op}
	err = t.visit(path, names, []inode{{root.Device, root.Inode}})
	return t.count, err
}

// visit changes the names in dir. Above holds dir and the folders that lead to it.
func (t *treeChanger) visit(dir string, names []string, above []inode) error {
	for _, name := range names {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		path := under(dir, name)
		file, err := inspect(path, false)
		if err == nil && file.Type == abi.Symlink && t.op.Follow {
			err = t.adjust(file)
			file, _ = inspect(path, true) // A link that leads nowhere, or out of reach, is only a link.
		}
		switch {
		case err != nil || file == nil || file.Type == abi.Absent:
		case file.Type == abi.Directory && !slices.Contains(above, inode{file.Device, file.Inode}):
			err = t.descend(file, append(above, inode{file.Device, file.Inode}))
		default:
			err = t.adjust(file)
		}
		if err != nil && !missing(err) { // Another program is free to remove what it likes.
			return err
		}
	}
	return nil
}

// descend changes a folder after what it holds, since its new mode may close the way to that. If the way is closed
// now, the folder comes first, which may open it.
func (t *treeChanger) descend(folder *abi.File, above []inode) error {
	names, err := listToEnter(folder.Path)
	closed := errors.Is(err, fs.ErrPermission)
	if closed {
		if err := t.adjust(folder); err != nil || t.op.Check {
			return err
		}
		names, err = listToEnter(folder.Path)
	}
	if err == nil {
		err = t.visit(folder.Path, names, above)
	}
	if err != nil || closed {
		return err
	}
	return t.adjust(folder)
}

// listToEnter is list for one who goes on to look at each name.
func listToEnter(dir string) ([]string, error) {
	names, err := list(dir)
	if len(names) > 0 && err == nil {
		err = pathError("enter", dir, unix.Access(dir, unix.X_OK))
	}
	return names, err
}

// adjust changes one file, if it differs.
func (t *treeChanger) adjust(file *abi.File) error {
	op, attrs := t.op, abi.Attrs{}
	if orElse(op.UID, file.UID) != file.UID {
		attrs.UID = op.UID
	}
	if orElse(op.GID, file.GID) != file.GID {
		attrs.GID = op.GID
	}
	if orElse(op.Atime, file.Atime) != file.Atime || orElse(op.Mtime, file.Mtime) != file.Mtime {
		attrs.Atime, attrs.Mtime = op.Atime, op.Mtime
	}
	if op.Mode != "" && file.Type != abi.Symlink {
		newOwner := attrs.UID != nil || attrs.GID != nil
		mode, err := chmod.Apply(op.Mode, chmod.File{Mode: file.Mode, IsFolder: file.Type == abi.Directory, NewOwner: newOwner}, umask)
		if err != nil {
			return err
		}
		if mode != file.Mode || newOwner {
			attrs.Mode = &mode
		}
	}
	if attrs == (abi.Attrs{}) {
		return nil
	}
	t.count++
	if op.Check {
		return nil
	}
	return changeFile(file, file.Type != abi.Symlink, attrs)
}

// changesTree leaves a narrowed grant to the operations on single files, each of which it judges.
func (f fence) changesTree(*abi.ChangeTree) error {
	if len(f.Read)+len(f.Write) > 0 {
		return failure(abi.CodeUnknown, "a narrowed grant has each file of a tree changed by itself")
	}
	return nil
}
