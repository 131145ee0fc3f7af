package undo

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/recordfile"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// History is a log that has been read, and is locked until it is closed. Old contents stay in the file.
type History struct {
	file *recordfile.File
	// runs has the times at which the recorded runs began.
	runs     []string
	ways     map[int]*wayRecord
	steps    []*step
	byNumber map[int]*step
	pieces   map[int][]recordfile.Position
	outside  map[int]*outside
	notified []notification
	// last is the highest number that a record has.
	last int
}

// Read opens a log to undo it.
func Read(path string, keyring *vault.Keyring) (*History, error) { return open(path, keyring, false) }

func open(path string, keyring *vault.Keyring, create bool) (h *History, err error) {
	h = &History{
		ways: map[int]*wayRecord{}, byNumber: map[int]*step{}, pieces: map[int][]recordfile.Position{}, outside: map[int]*outside{},
	}
	h.file, err = format.Open(path, keyring, create, func(text []byte, at recordfile.Position) error {
		if !h.add(text, at) {
			return format.Damaged(at.Line)
		}
		return nil
	})
	return h, err
}

// Close frees the file.
func (h *History) Close() error { return h.file.Close() }

// Hosts returns the names of all hosts in the log, sorted.
func (h *History) Hosts() []string {
	names := map[string]bool{}
	for _, way := range h.ways {
		names[way.Host] = true
	}
	for _, task := range h.outside {
		names[task.Host] = true
	}
	for _, n := range h.notified {
		names[n.Host] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// add takes in a record, and reports whether it makes sense.
func (h *History) add(text []byte, at recordfile.Position) bool {
	if rest, isPiece := bytes.CutPrefix(text, []byte(`{"piece":`)); isPiece {
		digits, _, _ := bytes.Cut(rest, []byte(","))
		number, err := strconv.Atoi(string(digits))
		h.pieces[number], h.last = append(h.pieces[number], at), max(h.last, number)
		return err == nil
	}
	var r record
	if json.Unmarshal(text, &r) != nil {
		return false
	}
	switch {
	case r.Run != "":
		h.runs = append(h.runs, r.Run)
	case r.Way != nil:
		h.ways[r.Way.Number], h.last = r.Way, max(h.last, r.Way.Number)
	case r.Step != nil:
		return h.addStep(r.Step)
	case r.After != nil:
		return h.addAfter(r.After)
	case r.Alive != nil && h.byNumber[r.Alive.Step] != nil:
		h.byNumber[r.Alive.Step].lasted = r.Alive.Lasted
	case r.Outside != nil:
		h.outside[r.Outside.Number], h.last = r.Outside, max(h.last, r.Outside.Number)
	case r.Harmless != 0:
		delete(h.outside, r.Harmless)
	case r.Notified != nil:
		h.notified = append(h.notified, *r.Notified)
	case r.Undoing != nil && h.byNumber[r.Undoing.Step] != nil:
		h.byNumber[r.Undoing.Step].begin(r.Undoing.Paths)
	case r.Undone != nil && h.byNumber[r.Undone.Step] != nil:
		h.byNumber[r.Undone.Step].end(r.Undone.Paths)
	default:
		return false
	}
	return true
}

func (h *History) addStep(s *step) bool {
	s.way = h.ways[s.Way]
	h.steps, h.byNumber[s.Number], h.last = append(h.steps, s), s, max(h.last, s.Number)
	return s.way != nil && !slices.ContainsFunc(s.Entries, func(e *entry) bool { return e == nil || !isCanonical(e.path()) })
}

func isCanonical(name string) bool { return path.IsAbs(name) && path.Clean(name) == name }

func (h *History) addAfter(after *afterRecord) bool {
	s := h.byNumber[after.Step]
	if s == nil {
		return false
	}
	s.finished = true
	entries := s.byPath()
	for i := range after.Nodes {
		node := &after.Nodes[i]
		switch e := entries[node.Path]; {
		case node.Error != nil:
		case e != nil:
			e.after = node
		case !isCanonical(node.Path):
			return false
		default:
			s.addNew(node)
		}
	}
	return true
}

// addNew adds a path that the step turned out to make.
func (s *step) addNew(node *ops.Node) {
	s.Entries = append(s.Entries, &entry{Before: ops.Node{Path: node.Path, Type: abi.Absent}, Role: replaced, after: node})
}

func (s *step) byPath() map[string]*entry {
	entries := make(map[string]*entry, len(s.Entries))
	for _, e := range s.Entries {
		entries[e.path()] = e
	}
	return entries
}

// sorted returns the entries with each folder before what it holds.
func (s *step) sorted() []*entry {
	return slices.SortedFunc(slices.Values(s.Entries), func(a, b *entry) int { return strings.Compare(a.path(), b.path()) })
}

func (s *step) begin(paths []string) {
	entries := s.byPath()
	for _, path := range paths {
		if e := entries[path]; e != nil {
			e.begun = true
		}
	}
}

func (s *step) end(left []string) {
	s.undone = true
	entries := s.byPath()
	for _, e := range s.Entries {
		e.left = false
	}
	for _, path := range left {
		if e := entries[path]; e != nil {
			e.left = true
		}
	}
	for _, e := range s.Entries {
		e.begun = e.begun && e.left
	}
}

// hasWork reports whether any step is yet to be undone.
func (h *History) hasWork() bool {
	return slices.ContainsFunc(h.steps, func(s *step) bool {
		return slices.ContainsFunc(s.Entries, func(e *entry) bool { return !e.isIdle() && (!s.undone || e.left) })
	})
}

// content returns an old content, which is read one piece at a time.
func (h *History) content(number int) io.Reader {
	return &contentReader{file: h.file, rest: h.pieces[number]}
}

type contentReader struct {
	file  *recordfile.File
	piece []byte
	rest  []recordfile.Position
}

func (r *contentReader) Read(p []byte) (int, error) {
	for len(r.piece) == 0 {
		if len(r.rest) == 0 {
			return 0, io.EOF
		}
		text, err := r.file.Reread(r.rest[0])
		if err != nil {
			return 0, err
		}
		var stored record
		if json.Unmarshal(text, &stored) != nil {
			return 0, format.Damaged(r.rest[0].Line)
		}
		r.piece, r.rest = stored.Data, r.rest[1:]
	}
	n := copy(p, r.piece)
	r.piece = r.piece[n:]
	return n, nil
}
