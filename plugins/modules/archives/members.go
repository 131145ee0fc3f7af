package main

import (
	"path"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// readMembers has the engine read the archive, which it does for a plan. Without files, the target's program must do
// the work.
func (t *task) readMembers() []abi.File {
	if t.call.Check {
		return nil
	}
	op := &abi.Members{Handle: t.archive.Handle}
	if op.Handle == 0 {
		op.Path = t.archive.Path
	}
	reply, err := t.call.Do(abi.Op{Members: op})
	t.planned = !module.Is(err, abi.CodeUnknown)
	if err != nil { // The program has the better message for an archive that is damaged.
		return nil
	}
	return reply.Files
}

// writer unpacks members with one operation for each write, as tar and unzip would.
type writer struct {
	*task
	batch *module.Batch
	// types has what is known to be at each place. Under a place in made, there is nothing else.
	types map[string]abi.FileType
	made  map[string]bool
	// modes has the modes that folders have while they are being filled.
	modes map[string]uint32
	// folders holds the changes that must wait until a folder has its content.
	folders []abi.Op
}

func (t *task) newWriter() *writer {
	return &writer{
		task: t, batch: t.call.Batch(),
		types: map[string]abi.FileType{"": abi.Directory}, made: map[string]bool{}, modes: map[string]uint32{},
	}
}

// find returns what a place holds by now, given what it held before.
func (w *writer) find(place string, old *abi.File) abi.FileType {
	if known, ok := w.types[place]; ok {
		return known
	}
	for above := path.Dir(place); above != "."; above = path.Dir(above) {
		if w.made[above] {
			return abi.Absent
		}
	}
	return old.Type
}

// clear readies a place for something new. Both programs remove the old file, so the new one takes nothing from it.
func (w *writer) clear(place string, old *abi.File) {
	if w.find(place, old) != abi.Absent {
		w.batch.Add(abi.Op{Remove: &abi.Remove{Path: w.path(place)}})
	} else if above := path.Dir(place); above != "." && w.types[above] != abi.Directory {
		w.batch.Add(abi.Op{Mkdir: &abi.Mkdir{Path: w.path(above), Parents: true}})
		w.types[above] = abi.Directory
	}
}

// folder makes a folder, unless it is there. It reports whether it did.
func (w *writer) folder(place string, old *abi.File) (made bool) {
	made = w.find(place, old) != abi.Directory
	if made {
		w.clear(place, old)
		w.batch.Add(abi.Op{Mkdir: &abi.Mkdir{Path: w.path(place)}})
		w.made[place] = true
	}
	w.types[place] = abi.Directory
	return made
}

// specialBits returns the bits beyond the permissions that a folder has, or that a new one inherits. A program that
// sets only permissions leaves them.
func (w *writer) specialBits(place string, old *abi.File, made bool) uint32 {
	const special, setGID = 0o7000, 0o2000
	w.modes[place] = old.Mode
	if !made {
		return old.Mode & special
	}
	w.modes[place] = w.dest.Mode & setGID
	for above := path.Dir(place); above != "."; above = path.Dir(above) {
		if mode, known := w.modes[above]; known {
			w.modes[place] = mode & setGID
			break
		}
	}
	return w.modes[place]
}

func (w *writer) changeLast(place string, attrs abi.Attrs) {
	w.folders = append(w.folders, abi.Op{Change: &abi.Change{Path: w.path(place), Attrs: attrs}})
}

// file writes a file or a link. The target of a hard link is a place.
func (w *writer) file(place string, file, old *abi.File, attrs abi.Attrs) {
	w.clear(place, old)
	w.types[place] = file.Type
	at := w.path(place)
	switch {
	case file.Type == abi.Symlink:
		attrs.Mode = nil
		w.batch.Add(abi.Op{Link: &abi.Link{Path: at, Target: file.Target}})
		w.batch.Add(abi.Op{Change: &abi.Change{Path: at, Attrs: attrs}})
	case file.Handle == 0:
		w.batch.Add(abi.Op{Link: &abi.Link{Path: at, Target: w.path(file.Target), Hard: true}})
	default:
		w.batch.Add(abi.Op{Write: &abi.Write{Path: at, Handle: file.Handle, Attrs: attrs}})
	}
}

func (w *writer) finish() error {
	for i := len(w.folders) - 1; i >= 0; i-- { // A folder's mode may close the way to what it holds.
		w.batch.Add(w.folders[i])
	}
	if err := w.batch.Send(); err != nil {
		return module.Fail("failed to unpack %s to %s: %s", w.Src, w.Dest, err)
	}
	w.result.Set("extract_results", module.NewObject().Set("cmd", []string{}).Set("rc", 0).Set("out", "").Set("err", ""))
	return nil
}
