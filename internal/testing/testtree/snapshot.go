package testtree

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// Entry is what is at a path. The zero value stands for nothing.
type Entry struct {
	// Type is file, directory or link. Content is a file's content, or a link's text.
	Type, Content string
	// Mode holds the twelve permission bits.
	Mode     uint32
	UID, GID int
	// Mtime is in nanoseconds since 1970.
	Mtime int64
}

// Snapshot holds all that is in a tree, by paths relative to its root, which is ".".
type Snapshot map[string]Entry

// Take returns a snapshot of a tree.
func Take(t testing.TB, root string) Snapshot {
	t.Helper()
	snapshot := Snapshot{}
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		stat := info.Sys().(*syscall.Stat_t)
		entry := Entry{Type: "directory", Mode: uint32(stat.Mode & 0o7777), UID: int(stat.Uid), GID: int(stat.Gid), Mtime: info.ModTime().UnixNano()} //nolint:unconvert // Its type differs between systems.
		switch {
		case info.Mode().IsRegular():
			var content []byte
			content, err = os.ReadFile(path)
			entry.Type, entry.Content = "file", string(content)
		case !info.IsDir():
			entry.Type = "link"
			entry.Content, err = os.Readlink(path)
		}
		name, _ := filepath.Rel(root, path) // The path is under the root.
		snapshot[name] = entry
		return err
	}))
	return snapshot
}

// WithoutTimes returns a copy in which each Mtime is zero.
func (s Snapshot) WithoutTimes() Snapshot {
	bare := Snapshot{}
	for name, entry := range s {
		entry.Mtime = 0
		bare[name] = entry
	}
	return bare
}

// Differences has a line for each path at which got is not as wanted.
func Differences(got, want Snapshot) (lines []string) {
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			lines = append(lines, fmt.Sprintf("%s is %#v, and should be %#v", name, got[name], want[name]))
		}
	}
	return lines
}
