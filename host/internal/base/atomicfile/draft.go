package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/internal/leftover"
)

// Directory is where names are looked up. An *os.Root keeps them from leading out of it.
type Directory interface {
	Name() string
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Rename(from, to string) error
	Remove(name string) error
}

// Anywhere is the Directory for paths that the user chose.
type Anywhere struct{}

// Name is empty, since paths are used as they are.
func (Anywhere) Name() string { return "" }

// OpenFile is os.OpenFile.
func (Anywhere) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, mode)
}

// Rename is os.Rename.
func (Anywhere) Rename(from, to string) error { return os.Rename(from, to) }

// Remove is os.Remove.
func (Anywhere) Remove(name string) error { return os.Remove(name) }

// Replace gives a file what fill writes, or leaves it as it was. The new file is made with mode, less the umask.
func Replace(dir Directory, name string, mode fs.FileMode, fill func(*os.File) error) error {
	file, err := ReplaceOpen(dir, name, mode, fill)
	if err != nil {
		return err
	}
	return file.Close()
}

// ReplaceOpen is Replace for a caller that goes on using the new file, or holds a lock on it.
func ReplaceOpen(dir Directory, name string, mode fs.FileMode, fill func(*os.File) error) (*os.File, error) {
	// A process that is killed leaves its draft behind. The prefix lets a later one see that, and remove it.
	leftover.Clear(filepath.Join(dir.Name(), filepath.Dir(name)))
	draft := filepath.Join(filepath.Dir(name), leftover.Prefix()+rand.Text())
	file, err := dir.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, &fs.PathError{Op: "write", Path: filepath.Join(dir.Name(), name), Err: errors.Unwrap(err)}
	}
	err = fill(file)
	if err == nil {
		err = file.Sync()
	}
	if err == nil {
		err = dir.Rename(draft, name)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), dir.Remove(draft))
	}
	return file, nil
}
