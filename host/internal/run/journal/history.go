package journal

import (
	"encoding/json"
	"errors"
)

// history is what the records add up to.
type history struct {
	salt     string
	flags    map[string]string
	runs     []string
	complete bool
	secrets  []Value
	values   []*valueRecord
	// count is the number of records so far.
	count int

	units   map[unitName]*unit
	entries map[int]*Entry
	plays   map[int]*playRecord
	tracks  map[Place]*Track
	// fallen has the track on which a host stopped in the latest run.
	fallen map[string]*Track
}

func readHistory(records [][]byte) (*history, error) {
	h := &history{
		units: map[unitName]*unit{}, entries: map[int]*Entry{}, plays: map[int]*playRecord{},
		tracks: map[Place]*Track{}, fallen: map[string]*Track{},
	}
	for i, text := range records {
		var r record
		if json.Unmarshal(text, &r) != nil || (i == 0 && r.Run == nil) || h.add(&r) != nil {
			return nil, format.Damaged(i + 2)
		}
	}
	h.closeRun()
	return h, nil
}

var errSenseless = errors.New("a record makes no sense")

func (h *history) add(r *record) error {
	h.count++
	h.complete = r.End != nil && r.End.Complete
	switch {
	case r.Run != nil:
		h.closeRun()
		h.excuse()
		if h.flags, h.runs = r.Run.Flags, append(h.runs, r.Run.Time); h.salt == "" {
			h.salt = r.Run.Salt
		}
	case r.Outline != nil:
		return h.addUnit(r.Outline)
	case r.Play != nil:
		r.Play.seq, h.plays[r.Play.Play] = h.count, r.Play
	case r.Start != nil:
		r.Start.Unknown = true
		return h.addItem(r.Start)
	case r.Item != nil:
		return h.addItem(r.Item)
	case r.Value != nil:
		return h.addValue(r.Value)
	case r.Step != nil:
		return h.addStep(r.Step)
	case r.Done != nil:
		h.track(*r.Done).Done = true
	case r.Cleared != nil:
		h.clear(*r.Cleared)
	case r.Secret != nil:
		h.secrets = append(h.secrets, r.Secret)
	case r.End == nil:
		return errSenseless
	}
	return nil
}

// track returns where a host's next record belongs: in its play, or in the aftermath of its stop.
func (h *history) track(at Place) *Track {
	name := Place{Host: at.Host, Play: at.Play}
	t := h.tracks[name]
	if t == nil {
		t = &Track{history: h}
		h.tracks[name] = t
	}
	for t.after != nil {
		t = t.after
	}
	return t
}

// open returns the step that a host is in the middle of.
func (h *history) open(at Place) (*Track, *Step) {
	t := h.track(at)
	if t.Open == nil || t.Open.Place != at {
		if t.Open != nil {
			t.Aftermath = append(t.Open.Aftermath, t.Aftermath...)
		}
		t.Open = &Step{Place: at, Kind: Ran, Items: map[string]*Item{}, Aftermath: t.Aftermath, began: h.count}
		t.Aftermath, t.Done = nil, false
	}
	return t, t.Open
}

func (h *history) known(at Place) bool {
	return h.entries[at.Play] != nil && h.entries[at.Task] != nil && (at.Flush == 0 || h.entries[at.Flush] != nil)
}

func (h *history) addItem(item *Item) error {
	if !h.known(item.Place) {
		return errSenseless
	}
	_, s := h.open(item.Place)
	s.Items[item.Key], s.Once, s.Stopped = item, item.Once, false
	return nil
}

func (h *history) addStep(s *Step) error {
	s.Seq, s.began = h.count, h.count
	t := h.track(s.Place)
	switch {
	case s.Kind == Diverted && s.Stopped:
		t.diverted = s
	case s.Kind == Diverted:
		t.Steps, t.Done = append(t.Steps, s), false
	case !h.known(s.Place) || s.Kind != Ran && s.Kind != Passed && s.Kind != Acted || s.Kind == Ran && len(s.Keys) == 0:
		return errSenseless
	default:
		_, open := h.open(s.Place)
		s.Items, s.Aftermath, s.began, t.Open = open.Items, open.Aftermath, open.began, s
		for _, key := range s.Keys {
			if s.Items[key] == nil {
				return errSenseless
			}
		}
		if !s.Stopped {
			t.Steps, t.Open = append(t.Steps, s), nil
		}
	}
	if s.Stopped {
		if t.after = (&Track{history: h}); h.fallen[s.Host] == nil {
			h.fallen[s.Host] = t
		}
	}
	return nil
}

// clear makes a host's stop final, since the playbook has dealt with it.
func (h *history) clear(at Place) {
	t := h.fallen[at.Host]
	if t == nil {
		return
	}
	delete(h.fallen, at.Host)
	for t.after != nil {
		stop := t.diverted
		if stop == nil {
			stop = t.Open
		}
		after := t.after
		stop.Stopped = false
		t.Steps = append(append(t.Steps, stop), after.Steps...)
		t.Open, t.diverted, t.after, t.Done, t.cleared = after.Open, after.diverted, after.after, stop.Play != at.Play, true
	}
}

// closeRun sets aside what hosts did after they had stopped.
func (h *history) closeRun() {
	for _, t := range h.fallen {
		into := &t.Aftermath
		if t.Open != nil {
			into = &t.Open.Aftermath
		}
		for after := t.after; after != nil; after = after.after {
			*into = append(*into, after.Steps...)
		}
		t.after, t.diverted = nil, nil
	}
	clear(h.fallen)
}
