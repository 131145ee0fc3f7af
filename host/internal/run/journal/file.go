package journal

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

// file is a journal on disk, locked for as long as it is open. Appending and syncing are safe for concurrent use.
type file struct {
	path    string
	keyring *vault.Keyring

	mu sync.Mutex
	os *os.File
	contents
	// held has the records that wait for the first one that is appended, so that a refused run changes nothing.
	held    [][]byte
	written int
	// err is the first failure to write. Nothing is appended after it, since the file may end in half a line.
	err error

	syncing sync.Mutex
	synced  int
}

// openFile locks a journal and reads it. With create, one that is missing is made, empty.
func openFile(path string, keyring *vault.Keyring, create bool) (*file, error) {
	locked, err := lock(path, create)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, keyring: keyring, os: locked}
	data, err := io.ReadAll(locked)
	if err == nil {
		f.contents, err = parse(data, keyring)
	}
	if err != nil {
		_ = f.close()
		return nil, diag.At(diag.In(path), err)
	}
	return f, nil
}

func lock(path string, create bool) (*os.File, error) {
	flags := os.O_RDWR | syscall.O_NONBLOCK
	if create {
		flags |= os.O_CREATE
	}
	for {
		f, err := os.OpenFile(path, flags, 0o600)
		if err != nil {
			return nil, diag.Errorf(diag.In(path), "the journal cannot be opened: %w", errors.Unwrap(err))
		}
		info, err := f.Stat()
		if err == nil {
			err = checkOwner(info)
		}
		if err == nil {
			err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = diag.Errorf(diag.Pos{}, "another run is using this journal").WithHint("wait for it to end")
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

// close unlocks first, since a child that is being started shares the lock until it has.
func (f *file) close() error {
	return errors.Join(syscall.Flock(int(f.os.Fd()), syscall.LOCK_UN), f.os.Close())
}

// checkOwner refuses a file that someone else could have written, since a journal sets variables.
func checkOwner(info fs.FileInfo) error {
	owner, _ := info.Sys().(*syscall.Stat_t)
	switch {
	case !info.Mode().IsRegular():
		return errors.New("a journal must be a regular file")
	case owner != nil && int(owner.Uid) != os.Geteuid():
		return diag.Errorf(diag.Pos{}, "the journal belongs to another user").WithHint("if you trust it, use a copy of your own")
	case info.Mode()&0o002 != 0:
		return diag.Errorf(diag.Pos{}, "any user could have changed this journal").WithHint("if you trust it, run chmod 600 on it")
	}
	return nil
}

// replace puts a new journal with these records in the file's place, in one step.
func (f *file) replace(records [][]byte) error {
	next, data, err := newFraming(f.keyring)
	if err != nil {
		return err
	}
	for _, record := range records {
		data = next.appendLine(data, record)
	}
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	// The new file is locked before it has its name, so that no other run can take it in between.
	fresh, err := atomicfile.ReplaceOpen(atomicfile.Anywhere{}, path, 0o600, func(fresh *os.File) error {
		_, err := fresh.Write(data)
		return errors.Join(err, syscall.Flock(int(fresh.Fd()), syscall.LOCK_EX))
	})
	if err != nil {
		return err
	}
	f.os.Close()
	f.os, f.framing, f.size = fresh, next, int64(len(data))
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

// takeOver readies the file for its first new record. It drops a torn last line, and encrypts a plain journal if there
// is a vault password now.
func (f *file) takeOver() error {
	records := f.records
	if f.records = nil; len(records) == 0 || f.framing.cipher == nil && len(f.keyring.Secrets()) > 0 {
		return f.replace(records)
	}
	return errors.Join(f.os.Chmod(0o600), f.os.Truncate(f.size))
}

// hold keeps a record back until another is appended.
func (f *file) hold(record []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held = append(f.held, record)
}

// append hands records to the system at once, so that they outlive the process. Only sync makes them outlive the machine.
func (f *file) append(records ...[]byte) error {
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
		lines = f.framing.appendLine(lines, record)
	}
	if _, err := f.os.WriteAt(lines, f.size); err != nil {
		return f.fail(err)
	}
	f.held, f.size = nil, f.size+int64(len(lines))
	f.written++
	return nil
}

func (f *file) fail(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	f.err = fmt.Errorf("the journal %s cannot be written, so nothing more is started: %w", f.path, err)
	return f.err
}

func (f *file) state() (written int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.written, f.err
}

// sync returns once all that was appended is on the disk. Callers that wait together share one sync.
func (f *file) sync() error {
	wanted, _ := f.state()
	f.syncing.Lock()
	defer f.syncing.Unlock()
	covered, err := f.state()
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
