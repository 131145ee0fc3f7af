package ops

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/internal/leftover"
)

// beside returns a hidden, random name in the same folder as path. The name tells which process made it.
func beside(path string) string {
	dir, _ := filepath.Split(path)
	return dir + leftover.Prefix() + randomText()
}

// workBeside comes before a hidden file is made beside path.
func (c *batchRun) workBeside(path string) {
	dir, _ := filepath.Split(under(c.workingDir(), path))
	leftover.Clear(cmp.Or(dir, "."))
	c.Ledger.note(entryFolder, dir)
}

// Ledger notes where a process keeps temporary files, so that the next run can remove them if this one is killed.
// The notes are a file in a folder of the run's own, and are locked for as long as the process lives:
//
//	DIR/run1-MACHINE-RUN/PREFIX
//
// A run never clears up after itself, since a task may go on with a new agent. All of this is done as far as the disk
// allows, and never fails an operation. A Ledger is safe for concurrent use, and a nil one does nothing.
type Ledger struct {
	dir   string
	start sync.Once

	mu    sync.Mutex
	own   string
	file  *os.File
	noted map[string]bool
}

// An entry is one of these letters, a path and a zero byte.
const (
	entryFolder    = "d" // may hold hidden files of the process
	entryTemporary = "t" // lasts no longer than a task
	entryJob       = "j" // a job has started, and may need the temporary files so far
)

// NewLedger returns a ledger that is kept in a private folder, which is made when there is something to note.
func NewLedger(dir string) *Ledger { return &Ledger{dir: dir, noted: map[string]bool{}} }

// begin clears up after all other runs, once.
func (l *Ledger) begin(run string) {
	if l == nil || run == "" {
		return
	}
	l.start.Do(func() {
		host, _ := os.Hostname() // Machines may share a home, and not its locks.
		prefix := fmt.Sprintf("run1-%08x-", crc32.ChecksumIEEE([]byte(host)))
		names, _ := list(l.dir)
		for _, name := range names {
			if strings.HasPrefix(name, prefix) && name != prefix+run {
				clearRun(filepath.Join(l.dir, name))
			}
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.own = filepath.Join(l.dir, prefix+filepath.Base(run))
	})
}

func clearRun(dir string) {
	if checkPrivate(dir) != nil { // Another user must not choose what is removed.
		return
	}
	names, _ := list(dir)
	for _, name := range names {
		clearProcess(filepath.Join(dir, name))
	}
	os.Remove(dir)
}

func clearProcess(path string) {
	file, err := lockFile(path, os.O_RDWR)
	if err != nil {
		return
	}
	defer file.Close()
	text, _ := os.ReadFile(path)
	entries := strings.Split(string(text), "\x00")
	spared := false
	for _, entry := range slices.Backward(entries[:len(entries)-1]) { // The last is empty, or torn.
		if dir, ok := strings.CutPrefix(entry, entryFolder); ok {
			leftover.ClearAfter(filepath.Base(path), dir)
		} else if temporary, ok := strings.CutPrefix(entry, entryTemporary); ok && !spared {
			os.RemoveAll(temporary)
		}
		spared = spared || entry == entryJob
	}
	os.Remove(path)
}

func lockFile(path string, flags int) (*os.File, error) {
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (l *Ledger) note(kind, path string) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := kind + path
	if l.own == "" || l.noted[entry] || kind == entryJob && l.file == nil {
		return
	}
	if l.file == nil && PrivateFolder(l.own) == nil {
		l.file, _ = lockFile(filepath.Join(l.own, leftover.Prefix()), os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	}
	if l.file == nil {
		return
	}
	if _, err := l.file.WriteString(entry + "\x00"); err != nil {
		l.own = "" // Whatever followed a torn entry would become part of its path.
	}
	l.noted[entry] = kind != entryJob
}

// NoteJob says that an async job is about to start.
func (l *Ledger) NoteJob() { l.note(entryJob, "") }

// noteMade takes the folders that the engine makes for a task's files, which it calls upload-….
func (l *Ledger) noteMade(paths []string) {
	for _, path := range paths {
		if l != nil && strings.HasPrefix(path, l.dir+"/upload-") {
			l.note(entryTemporary, path)
		}
	}
}

// Close removes the notes, unless a temporary file is still there for the next run to remove.
func (l *Ledger) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.own = ""; l.file == nil {
		return
	}
	defer l.file.Close()
	for entry := range l.noted {
		if path, ok := strings.CutPrefix(entry, entryTemporary); ok && unix.Access(path, unix.F_OK) == nil {
			return
		}
	}
	os.Remove(l.file.Name())
	os.Remove(filepath.Dir(l.file.Name())) // It stays while another process of the run has notes there.
}
