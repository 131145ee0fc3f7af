package ops

import (
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/playwarden/playwarden/abi"
)

type inode struct{ device, number uint64 }

type walker struct {
	*batchRun
	op    *abi.Walk
	files []abi.File
}

func (c *batchRun) walk(op *abi.Walk) ([]abi.File, error) {
	names, err := list(c.abs(op.Path))
	if err != nil {
		return nil, err
	}
	root, err := inspect(c.abs(op.Path), true)
	if err != nil {
		return nil, err
	}
	if op.Depth == 1 && op.After != "" {
		names = slices.DeleteFunc(names, func(name string) bool { return name <= op.After })
	}
	w := walker{batchRun: c, op: op}
	if err := w.visit(op.Path, names, []inode{{root.Device, root.Inode}}); err != nil {
		return nil, err
	}
	return w.files, nil
}

// visit lists the names in dir. above holds dir and the folders that lead to it.
func (w *walker) visit(dir string, names []string, above []inode) error {
	for _, name := range names {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		if w.op.Depth == 1 && w.op.Page > 0 && len(w.files) == w.op.Page {
			return nil
		}
		if len(w.files) == MaxEntries || w.op.Limit > 0 && len(w.files) == w.op.Limit {
			return failure(abi.CodeTooLarge, "%s holds more than %d entries", w.op.Path, len(w.files))
		}
		file, err := w.stat(abi.Stat{Path: under(dir, name), Checksum: w.op.Checksum})
		switch {
		case os.IsPermission(err) && len(above) > 1: // The folder can be listed, but not entered.
			w.markUnlisted(dir, err)
			return nil
		case missing(err):
			continue
		case err != nil:
			return err
		case file.Type == abi.Absent:
			continue
		}
		w.files = append(w.files, *file)
		if err := w.descend(file, above); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) descend(file *abi.File, above []inode) error {
	if w.op.Depth > 0 && len(above) >= w.op.Depth {
		return nil
	}
	path := file.Path
	if file.Type == abi.Symlink && w.op.Follow {
		if err := w.mayRead(path, true); err != nil {
			w.markUnlisted(path, err)
		} else if target, err := inspect(w.abs(path), true); err == nil {
			file = target
		}
	}
	id := inode{file.Device, file.Inode}
	// A depth ends a loop of links by itself, and then each way to a file counts, as bin/X11/sh does on Debian.
	if file.Type != abi.Directory || w.op.Depth == 0 && slices.Contains(above, id) {
		return nil
	}
	names, err := list(w.abs(path))
	if err != nil {
		w.markUnlisted(path, err)
		return nil
	}
	return w.visit(path, names, append(above, id))
}

func (w *walker) markUnlisted(dir string, err error) {
	for i := range slices.Backward(w.files) {
		if w.files[i].Path == dir {
			w.files[i].Error = err.Error()
			return
		}
	}
}

// list returns the sorted names in a folder.
func list(dir string) ([]string, error) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	slices.SortFunc(names, strings.Compare)
	return names, err
}
