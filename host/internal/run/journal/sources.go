package journal

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// largeFile is the size from which a file's content goes into the second half of a digest. Some journals lack that
// half, and know such a file by its size alone.
const largeFile = 8 << 20

// source is a file or a directory on the controller that a task read.
type source struct {
	mu     sync.Mutex
	files  []sourceFile
	digest string
}

type sourceFile struct {
	// name is the path below the source's own.
	name, path string
	info       fs.FileInfo
	stamp      filestamp.Stamp
}

// Source returns the name and the digest under which a step records a file or a directory on the controller. It is
// safe for concurrent use.
func (j *Journal) Source(path string) (name, digest string) {
	name, err := filepath.Rel(j.Base, path)
	if err != nil { // It is relative to the working directory.
		absolute, _ := filepath.Abs(path)
		name, _ = filepath.Rel(j.Base, absolute)
	}
	return name, j.digestOfSource(path, listSource(path))
}

// listSource returns a path and all below it. What cannot be read is left out: the task reports that.
func listSource(path string) (files []sourceFile) {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil {
			files = append(files, sourceFile{path[len(root):], path, info, filestamp.FromInfo(info)})
		}
		return nil
	})
	return files
}

// digestOfSource reads the files again only if one has changed, as a task of the run may have done. The digest is
// empty if there are none.
func (j *Journal) digestOfSource(path string, files []sourceFile) string {
	if len(files) == 0 {
		return ""
	}
	entry, _ := j.sources.LoadOrStore(path, &source{})
	s := entry.(*source)
	s.mu.Lock()
	defer s.mu.Unlock()
	unchanged := slices.EqualFunc(s.files, files, func(old, now sourceFile) bool { return old.name == now.name && old.stamp.Unchanged(now.stamp) })
	if !unchanged {
		s.files, s.digest = files, j.digestOfFiles(files)
	}
	return s.digest
}

func (j *Journal) digestOfFiles(files []sourceFile) string {
	small, large := sha256.New(), sha256.New()
	anyLarge := false
	for _, file := range files {
		if !file.info.Mode().IsRegular() {
			continue
		}
		fmt.Fprintf(small, "%s\x00%d\x00", file.name, file.info.Size())
		into := small
		if file.info.Size() >= largeFile {
			into, anyLarge = large, true
		}
		if content, err := os.Open(file.path); err == nil {
			_, _ = io.Copy(into, content) // As in listSource.
			content.Close()
		}
	}
	digest := j.Digest(fmt.Sprintf("%x", small.Sum(nil)))
	if anyLarge {
		digest += j.Digest(fmt.Sprintf("%x", large.Sum(nil)))
	}
	return digest
}

// checkSources refuses a change to a file that a settled step read. Two cases give only a warning: a step that may be
// edited reads the file too, or it changed before the journal's last write, perhaps by the run's own doing.
func (r *review) checkSources() {
	journal, err := r.file.Stat()
	if err != nil {
		r.problems.Add(err)
		return
	}
	settled, later := r.readers()
	for _, name := range slices.Sorted(maps.Keys(settled)) {
		path, task := filepath.Join(r.Base, name), r.entries[settled[name].Task]
		files := listSource(path)
		now, then := r.digestOfSource(path, files), settled[name].Sources[name]
		if now == "" || then != "" && strings.HasPrefix(now, then) {
			continue
		}
		message := fmt.Sprintf("this has changed since %s of %s:%d used it", describe(task), task.File, task.Line)
		sinceTheRun := slices.ContainsFunc(files, func(file sourceFile) bool { return !file.stamp.Changed().Before(journal.ModTime()) })
		if sinceTheRun && !later[name] {
			r.refuse(diag.In(path), "%s", message)
		} else {
			r.warnings = append(r.warnings, diag.Warning{Pos: diag.In(path), Msg: message + ", and that task is not run again"})
		}
	}
}

// readers returns the last settled step to read each source, and the sources that any other step read.
func (r *review) readers() (settled map[string]*Step, later map[string]bool) {
	settled, later = map[string]*Step{}, map[string]bool{}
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
	return settled, later
}
