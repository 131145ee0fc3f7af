package events

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
)

// savedModes are the bits that a saved file may have: no program comes of it, and strangers cannot change it.
const savedModes = 0o664

func (c *callback) save(op *abi.Save) error {
	dir, name := c.writable[op.Option], op.Name
	switch {
	case dir == "":
		return fmt.Errorf("the settings give no path to write to for the option %q: %w", op.Option, fs.ErrPermission)
	case op.Mode&^savedModes != 0:
		return fmt.Errorf("a saved file cannot have the mode %04o, but only the bits of %04o: %w", op.Mode, savedModes, fs.ErrPermission)
	case name == "":
		dir, name = filepath.Split(dir)
	case !filepath.IsLocal(name) || filepath.Clean(name) == ".":
		return fmt.Errorf("%q is not under the path of the option %q: %w", name, op.Option, fs.ErrPermission)
	}
	// Whoever may read the file may pass through the folders that are made for it.
	mode := fs.FileMode(cmp.Or(op.Mode, 0o600))
	folderMode := 0o700 | mode&0o044 | mode&0o044>>2
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), folderMode); err != nil {
		return err
	}
	if op.Pickup {
		c.pickups.add(filepath.Join(dir, name))
	}
	write := func(file *os.File) error {
		if op.Mode != 0 {
			if err := file.Chmod(mode); err != nil {
				return err
			}
		}
		_, err := file.Write(op.Data)
		return err
	}
	if !op.Append {
		return atomicfile.Replace(root, name, 0o600, write)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
