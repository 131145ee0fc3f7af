package journal

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// Summary says where a recorded run stands. It holds no values.
type Summary struct {
	// Runs holds the times at which the run was started and resumed.
	Runs                []string
	Complete, Encrypted bool
	Hosts               []Standing
}

// Standing is where one host stands.
type Standing struct {
	Host, State string
	// At is the task or the play that State speaks of, or nil.
	At *Entry
	// Steps counts the finished steps, and Items the finished items of the step that the host stopped in.
	Steps, Items int
}

// StateUnknown is the state of a host that needs the user's choice.
const StateUnknown = "outcome unknown"

// Summarise reads a journal, which a run may be writing.
func Summarise(path string, keyring *vault.Keyring) (*Summary, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, diag.Errorf(diag.In(path), "the journal cannot be read: %w", errors.Unwrap(err))
	}
	defer file.Close()
	var h *history
	var records [][]byte
	c, err := format.Read(file, keyring, collect(&records))
	if err == nil {
		h, err = readHistory(records)
	}
	if err != nil {
		return nil, diag.At(diag.In(path), err)
	}
	s := &Summary{Runs: h.runs, Complete: h.complete, Encrypted: c.Encrypted()}
	hosts, stopped := map[string]*Standing{}, map[string]bool{}
	for _, play := range cmp.Or(h.units[unitName{}], &unit{}).Entries {
		for _, name := range slices.Concat(cmp.Or(h.plays[play.ID], &playRecord{}).Batches...) {
			hosts[name] = cmp.Or(hosts[name], &Standing{Host: name})
			t := cmp.Or(h.tracks[Place{Host: name, Play: play.ID}], &Track{})
			if hosts[name].Steps += len(t.Steps); !stopped[name] {
				h.stand(hosts[name], t, play)
				stopped[name] = !t.Done && t.Ahead()
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		s.Hosts = append(s.Hosts, *hosts[name])
	}
	return s, nil
}

func (h *history) stand(s *Standing, t *Track, play *Entry) {
	switch plays := play.unit.Entries; {
	case h.complete || t.Done && h.plays[plays[len(plays)-1].ID] != nil:
		s.State, s.At = "finished", nil
	case t.Done:
		s.State, s.At = "stopped after", play
	case t.Open != nil:
		s.State, s.At = "stopped in", h.entries[t.Open.Task]
		if t.Open.Stopped { // An include of a missing file fails with no failed item.
			s.State = "failed"
		}
		for _, key := range slices.Sorted(maps.Keys(t.Open.Items)) {
			if item := t.Open.Items[key]; item.failed() && t.Open.Stopped {
				s.State = item.Status
			} else if key != "" && !item.failed() && !item.Unknown {
				s.Items++
			}
		}
		if t.Open.Unknown() {
			s.State = StateUnknown
		}
	case len(t.Steps) > 0:
		s.State, s.At = "stopped after", h.entries[t.Steps[len(t.Steps)-1].Task]
	default:
		s.State, s.At = "stopped before", play
	}
}
