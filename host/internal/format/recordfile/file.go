package recordfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// File is a file of records, locked for as long as it is open. Appending and syncing are safe for concurrent use.
type File struct {
	kind    *Kind
	path    string
	keyring *vault.Keyring

	mu       sync.Mutex
	os       *os.File
	contents Contents
	// discard and encrypt say what becomes of the old records when the first new one is appended.
	discard, encrypt bool
	// held has the records that wait for the first one that is appended, so that a refused run changes nothing.
	held    [][]byte
	written int
	// err is the first failure to write. Nothing is appended after it, since the file may end in half a line.
	err error

	syncing sync.Mutex
	synced  int
}

// Open locks a file and reads it. With create, one that is missing is made, empty. The keyring may be nil.
func (k *Kind) Open(path string, keyring *vault.Keyring, create bool, visit Visit) (*File, error) {
	locked, err := k.lock(path, create)
	if err != nil {
		return nil, err
	}
	f := &File{kind: k, path: path, keyring: keyring, os: locked}
	f.contents, err = k.Read(locked, keyring, visit)
	if err != nil {
		_ = f.Close()
		return nil, diag.At(diag.In(path), err)
	}
	return f, nil
}

// Discard drops the old records, once the first new one is appended.
func (f *File) Discard() { f.discard = true }

// Encrypt has a plain file encrypted when the first new record is appended, if there is a vault password now. A file
// that was empty, or is discarded, always is.
func (f *File) Encrypt() { f.encrypt = true }

// Stat describes the file.
func (f *File) Stat() (fs.FileInfo, error) { return f.os.Stat() }

func (k *Kind) lock(path string, create bool) (*os.File, error) {
	flags := os.O_RDWR | syscall.O_NONBLOCK
	if create {
		flags |= os.O_CREATE
	}
	for {
		f, err := os.OpenFile(path, flags, 0o600)
		if err != nil {
			return nil, diag.Errorf(diag.In(path), "the %s cannot be opened: %w", k.Noun, errors.Unwrap(err))
		}
		info, err := f.Stat()
		if err == nil {
			err = k.checkOwner(info)
		}
		if err == nil {
			err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = diag.Errorf(diag.Pos{}, "another run is using this %s", k.Noun).WithHint("wait for it to end")
		}
		if err != nil {
			f.Close()
			return nil, diag.At(diag.In(path), err)
		}
		// Another run may have put a new file in its place meanwhile.
		if now, err := os.Stat(path); err == nil && os.SameFile(info, now) {
			return f, nil
		}
		f.Close()
	}
}

// Close unlocks first, since a child that is being started shares the lock until it has.
func (f *File) Close() error {
	return errors.Join(syscall.Flock(int(f.os.Fd()), syscall.LOCK_UN), f.os.Close())
}

// checkOwner refuses a file that someone else could have written, since its records steer a run.
func (k *Kind) checkOwner(info fs.FileInfo) error {
	owner, _ := info.Sys().(*syscall.Stat_t)
	switch {
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s %s must be a regular file", k.Article, k.Noun)
	case owner != nil && int(owner.Uid) != os.Geteuid():
		return diag.Errorf(diag.Pos{}, "the %s belongs to another user", k.Noun).WithHint("if you trust it, use a copy of your own")
	case info.Mode()&0o002 != 0:
		return diag.Errorf(diag.Pos{}, "any user could have changed this %s", k.Noun).WithHint("if you trust it, run chmod 600 on it")
	}
	return nil
}

// replace puts a new file in this one's place, in one step. With keep, it has the old records.
func (f *File) replace(keep bool) error {
	next, header, err := f.kind.newFraming(f.keyring)
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	var size int64
	// The new file is locked before it has its name, so that no other run can take it in between.
	fresh, err := atomicfile.ReplaceOpen(atomicfile.Anywhere{}, path, 0o600, func(fresh *os.File) error {
		write := func(line []byte) error {
			size += int64(len(line))
			_, err := fresh.Write(line)
			return err
		}
		err := write(header)
		if err == nil && keep {
			_, err = f.kind.Read(io.NewSectionReader(f.os, 0, f.contents.size), f.keyring, func(record []byte, _ Position) error {
				return write(next.appendLine(nil, record))
			})
		}
		return errors.Join(err, syscall.Flock(int(fresh.Fd()), syscall.LOCK_EX))
	})
	if err != nil {
		return err
	}
	f.os.Close()
	f.os, f.contents.framing, f.contents.size = fresh, next, size
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	// Some file systems have no such operation.
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// takeOver readies the file for its first new record, which drops a torn last line.
func (f *File) takeOver() error {
	switch {
	case f.discard || f.contents.Records == 0:
		return f.replace(false)
	case f.encrypt && !f.contents.Encrypted() && len(f.keyring.Secrets()) > 0, f.contents.framing.version != f.kind.Version:
		return f.replace(true)
	}
	return errors.Join(f.os.Chmod(0o600), f.os.Truncate(f.contents.size))
}

// Hold keeps a record back until another is appended.
func (f *File) Hold(record []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held = append(f.held, record)
}

// Append hands records to the system at once, so that they outlive the process. Only Sync makes them outlive the machine.
func (f *File) Append(records ...[]byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil {
		return f.err
	}
	if f.written == 0 {
		if err := f.takeOver(); err != nil {
			return f.fail(err)
		}
	}
	var lines []byte
	for _, record := range append(f.held, records...) {
		lines = f.contents.framing.appendLine(lines, record)
	}
	if _, err := f.os.WriteAt(lines, f.contents.size); err != nil {
		return f.fail(err)
	}
	f.held, f.contents.size = nil, f.contents.size+int64(len(lines))
	f.written++
	return nil
}

func (f *File) fail(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	f.err = fmt.Errorf("the %s %s cannot be written, so %s: %w", f.kind.Noun, f.path, f.kind.IfUnwritable, err)
	return f.err
}

// State returns the number of calls to Append that succeeded, and the first failure to write.
func (f *File) State() (written int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.written, f.err
}

// Sync returns once all that was appended is on the disk. Callers that wait together share one sync.
func (f *File) Sync() error {
	wanted, _ := f.State()
	f.syncing.Lock()
	defer f.syncing.Unlock()
	covered, err := f.State()
	if err != nil || f.synced >= wanted {
		return err
	}
	if err := f.os.Sync(); err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.fail(err)
	}
	f.synced = covered
	return nil
}
