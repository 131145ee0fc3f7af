package journal

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// largestRead is the size from which a source is known by its size alone.
const largestRead = 8 << 20

// source is a file or a folder on the controller that a task sent or rendered.
type source struct {
	digest   string
	modified time.Time
}

// Source returns the name and the digest under which a step records a file or a folder on the controller. It is safe
// for concurrent use.
func (j *Journal) Source(path string) (name, digest string) {
	name, _ = filepath.Rel(j.Base, path)
	return name, j.source(path).digest
}

// source reads a path once. The digest is empty if it is not there.
func (j *Journal) source(path string) source {
	read, _ := j.sources.LoadOrStore(path, sync.OnceValue(func() (s source) {
		root, err := filepath.EvalSymlinks(path)
		if err != nil {
			return s
		}
		sum := sha256.New()
		// What cannot be read counts as empty: the task reports that.
		_ = filepath.WalkDir(root, func(name string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(name); err == nil {
				s.modified = slices.MaxFunc([]time.Time{s.modified, info.ModTime()}, time.Time.Compare)
				if info.Mode().IsRegular() {
					fmt.Fprintf(sum, "%s\x00%d\x00", name[len(root):], info.Size())
				}
				if info.Mode().IsRegular() && info.Size() < largestRead {
					data, _ := os.ReadFile(name)
					sum.Write(data)
				}
			}
			return nil
		})
		s.digest = j.Digest(fmt.Sprintf("%x", sum.Sum(nil)))
		return s
	}))
	return read.(func() source)()
}

// checkSources refuses a change to what a settled step sent to a host, unless a later step sends it too. A file that
// changed before the journal's last write may have been written by the run itself, so that is only a warning.
func (r *review) checkSources() {
	settled, later := map[string]*Step{}, map[string]bool{}
	for _, t := range r.tracks {
		for _, s := range append(slices.Clip(t.Steps), t.Open) {
			if s == nil {
				continue
			}
			for name := range s.Sources {
				if !s.Settled {
					later[name] = true
				} else if settled[name] == nil || s.Seq > settled[name].Seq {
					settled[name] = s
				}
			}
		}
	}
	journal, err := r.file.os.Stat()
	r.problems.Add(err)
	for _, name := range slices.Sorted(maps.Keys(settled)) {
		path, task := filepath.Join(r.Base, name), r.entries[settled[name].Task]
		if later[name] || err != nil {
			continue
		}
		now := r.source(path)
		if now.digest == "" || now.digest == settled[name].Sources[name] {
			continue
		}
		message := fmt.Sprintf("this has changed since %s of %s:%d used it", describe(task), task.File, task.Line)
		if now.modified.Before(journal.ModTime()) {
			r.warnings = append(r.warnings, diag.Warning{Pos: diag.In(path), Msg: message + ", and that task is not run again"})
		} else {
			r.refuse(diag.In(path), "%s", message)
		}
	}
	// The run may yet write one of them.
	r.sources.Clear()
}
