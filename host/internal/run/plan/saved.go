package plan

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/recordfile"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
)

var format = &recordfile.Kind{
	Magic: "playwarden-plan", Version: "1", Article: "a", Noun: "plan",
	IfDamaged: "no run can be held to it", IfUnwritable: "it is not saved", DamagedHint: "make the plan again",
}

// Saved is what a run needs of a plan to be held to it. It has digests, and no file's content.
type Saved struct {
	// records is in the order of the file, without its end.
	records []record
}

// record is a line of a plan file. Exactly one field is set.
type record struct {
	Host    *savedHost    `json:"host,omitempty"`
	Machine *savedMachine `json:"machine,omitempty"`
	// File belongs to the last Machine before it.
	File *savedFile `json:"file,omitempty"`
	// End comes last, so that a file which was cut short is known.
	End bool `json:"end,omitempty"`
}

// savedHost is a host that the plan took to its end.
type savedHost struct {
	Name string `json:"name"`
	// NotPredicted has the keys of tasks.
	NotPredicted []string `json:"not_predicted,omitempty"`
}

type savedMachine struct {
	// Targets has the names that it was reached by, with "" for the controller.
	Targets []string `json:"targets"`
	// Seen has the paths at which modules on the overlay found something.
	Seen []string `json:"seen,omitempty"`
}

type savedFile struct {
	Path   string          `json:"path"`
	Before overlay.State   `json:"before"`
	States []overlay.State `json:"states"`
	// AnyOrder says that several hosts edit it, so that its content depends on which comes first.
	AnyOrder bool `json:"any_order,omitempty"`
}

func (p *Planner) saved() *Saved {
	s := new(Saved)
	for _, name := range sorted(p.hosts) {
		if host := p.hosts[name]; !host.failed {
			s.records = append(s.records, record{Host: &savedHost{name, sorted(host.unpredicted)}})
		}
	}
	var machines []*machine
	for _, m := range p.machines {
		machines = append(machines, m)
	}
	slices.SortFunc(machines, func(a, b *machine) int { return slices.Compare(sorted(a.targets), sorted(b.targets)) })
	for _, m := range machines {
		s.records = append(s.records, record{Machine: &savedMachine{sorted(m.targets), sorted(m.seen)}})
		for _, name := range sorted(m.files) {
			file := m.files[name]
			s.records = append(s.records, record{File: &savedFile{name, file.before, file.states, len(file.writers) > 1}})
		}
	}
	return s
}

// CheckDestination fails, before a plan is made, if it could not be saved at a path or would replace another kind of file.
func CheckDestination(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path) + "/.")
		file = nil
	}
	if err != nil {
		return diag.Errorf(diag.In(path), "the plan cannot be saved: %w", errors.Unwrap(err))
	}
	if file == nil {
		return nil
	}
	defer file.Close()
	// An old plan may be damaged, or need another password, and is replaced all the same.
	_, err = format.Read(file, nil, func([]byte, recordfile.Position) error { return fs.SkipAll })
	info, statErr := file.Stat()
	if errors.Is(err, recordfile.ErrForeign) || statErr == nil && !info.Mode().IsRegular() {
		return diag.Errorf(diag.In(path), "this file is not a plan, and is not replaced by one").WithHint("give --out another name")
	}
	return nil
}

// Write saves the plan in a private file, which is encrypted if the keyring has a password. An old plan at that path
// stays whole until the new one is.
func (s *Saved) Write(path string, keyring *vault.Keyring) error {
	if err := CheckDestination(path); err != nil {
		return err
	}
	lines := make([][]byte, 0, len(s.records)+1)
	for _, r := range append(slices.Clip(s.records), record{End: true}) {
		line, err := json.Marshal(r)
		if err != nil {
			return err
		}
		lines = append(lines, line)
	}
	if err := format.Write(path, keyring, lines); err != nil {
		return diag.Errorf(diag.In(path), "the plan cannot be saved: %w", err)
	}
	return nil
}

// Read reads a plan file.
func Read(path string, keyring *vault.Keyring) (*Saved, error) {
	s := new(Saved)
	var ended, hasMachine bool
	err := format.ReadFile(path, keyring, func(line []byte, at recordfile.Position) error {
		var r record
		err := json.Unmarshal(line, &r)
		hasMachine = hasMachine || r.Machine != nil
		if err != nil || ended || r.File != nil && !hasMachine {
			return format.Damaged(at.Line)
		}
		s.records, ended = append(s.records, r), r.End
		return nil
	})
	if err == nil && !ended {
		err = diag.At(diag.In(path), format.Damaged(len(s.records)+2))
	}
	return s, err
}
