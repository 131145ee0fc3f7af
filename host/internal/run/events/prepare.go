package events

import (
	"regexp"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/printable"
)

// runStats is the key of the custom stats that belong to no host.
const runStats = "_run"

// prepare makes an event fit to be seen.
func (s *Stream) prepare(e Event) queued {
	e.Result = nil
	if e.NoLog {
		censor(&e)
	}
	if diff, ok := e.Values.Get("diff"); ok && e.ShowDiff && e.Status == abi.StatusChanged && !e.Looped {
		e.Diff = s.diff(s.mask(diff, people))
	}
	q := queued{event: s.cleanTexts(e.Event)}
	switch {
	case e.Recap != nil && e.Recap.Custom != nil:
		s.prepareStats(&q)
	case e.Values != nil:
		s.prepareResult(&q, e.Values)
	}
	return q
}

// prepareResult serialises as much of a result as someone wants.
func (s *Stream) prepareResult(q *queued, result *value.Map) {
	var wanted [audiences]bool
	wanted[programs] = s.options.Listen != nil
	// The callback default may have to take over from the one that prints.
	wanted[people] = s.isShown(&q.event)
	for i, c := range s.callbacks {
		if s.getsWhole(c, &q.event) && c.wants(q.event.Type) {
			wanted[c.audience()] = true
		} else if fields := pick(result, c.spec.Fields); fields != nil {
			if q.fields == nil {
				q.fields = make([][]byte, len(s.callbacks))
			}
			q.fields[i] = s.serialise(fields, c.audience())
		}
	}
	for a := range audiences {
		if wanted[a] {
			q.whole[a] = s.serialise(result, a)
		}
	}
}

func (s *Stream) prepareStats(q *queued) {
	custom, _ := value.ParseJSON(q.event.Recap.Custom) // The engine wrote it.
	q.event.Recap = new(*q.event.Recap)
	q.event.Recap.Custom, q.event.Recap.Artifacts = nil, nil
	for a := range audiences {
		q.whole[a] = s.serialise(custom, a)
	}
	if byHost, ok := custom.(*value.Map); ok && byHost.Has(runStats) {
		q.artifacts, _ = value.AppendJSON(nil, byHost.Value(runStats), value.JSONOptions{}) // It was JSON.
	}
}

// wholeFor returns the event with its whole result or its custom stats, masked for an audience.
func (q *queued) wholeFor(a audience) abi.Event {
	e := q.event
	if e.Recap == nil {
		e.Result = q.whole[a]
		return e
	}
	e.Recap = new(*e.Recap)
	e.Recap.Custom = q.whole[a]
	return e
}

// eventFor returns what a callback gets of an event. The index is the callback's place among the stream's.
func (s *Stream) eventFor(c *callback, index int, q *queued) abi.Event {
	e := q.wholeFor(c.audience())
	switch {
	case e.Recap != nil:
		if c.plugin.Allowed(abi.CapArtifacts) {
			e.Recap.Artifacts = q.artifacts
		}
	case s.getsWhole(c, &e):
	case q.fields != nil:
		e.Result = q.fields[index]
	default:
		e.Result = nil
	}
	return e
}

func (s *Stream) getsWhole(c *callback, e *abi.Event) bool {
	return c.spec.Results == abi.ResultsAll || c.spec.Results == abi.ResultsShown && s.isShown(e)
}

// isShown reports whether an event's result is among abi.ResultsShown.
func (s *Stream) isShown(e *abi.Event) bool {
	return e.Show || s.options.Verbosity > 0 || e.Status == abi.StatusFailed || e.Status == abi.StatusUnreachable
}

// pick returns the entries under the given keys, or nil if there are none.
func pick(m *value.Map, keys []string) *value.Map {
	var picked *value.Map
	for _, key := range keys {
		if v, ok := m.Get(key); ok {
			if picked == nil {
				picked = value.NewMap(len(keys))
			}
			picked.Set(key, v)
		}
	}
	return picked
}

var position = regexp.MustCompile(`^\S+:\d+: `)

// censor leaves only what says how the task went.
func censor(e *Event) {
	kept := []string{"attempts", "changed", "retries"}
	if e.Type == abi.EventAsyncPoll || e.Type == abi.EventAsyncEnd {
		kept = append(kept, "ansible_job_id", "started", "finished")
	}
	if e.Values != nil {
		e.Values = pick(e.Values, kept).Clone()
		e.Values.Set("censored", "the output has been hidden by no_log")
	}
	if e.Label != nil && e.Type != abi.EventNotify {
		e.Label = new("(censored due to no_log)")
	}
	if e.Message != "" {
		e.Message = position.FindString(e.Message) + "the task failed, and no_log hides why"
	}
	e.Show, e.Diff = false, ""
}

// cleanTexts leaves the names of hosts, modules and playbooks unredacted: a mask there would show what the secret is.
func (s *Stream) cleanTexts(e abi.Event) abi.Event {
	e.Message, e.Diff = s.Shown(e.Message), s.Shown(e.Diff)
	e.Host, e.Delegate, e.Path = printable.Text(e.Host), s.Shown(e.Delegate), printable.Text(e.Path)
	if e.Type == abi.EventInclude {
		e.Path = s.Shown(e.Path)
	}
	if e.Label != nil {
		e.Label = new(s.Shown(*e.Label))
	}
	if e.Play != nil {
		e.Play = new(*e.Play)
		e.Play.Name, e.Play.Pattern = s.Shown(e.Play.Name), s.Shown(e.Play.Pattern)
	}
	if e.Task != nil {
		e.Task = new(*e.Task)
		e.Task.Name, e.Task.Tags = s.Shown(e.Task.Name), s.allShown(e.Task.Tags)
	}
	return e
}

func (s *Stream) allShown(texts []string) []string {
	var shown []string
	for _, text := range texts {
		shown = append(shown, s.Shown(text))
	}
	return shown
}
