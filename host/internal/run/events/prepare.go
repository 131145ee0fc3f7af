package events

import (
	"fmt"
	"math"
	"math/big"
	"regexp"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/printable"
)

// deepest bounds the nesting of a result.
const deepest = 400

// prepare makes an event fit to be seen.
func (s *Stream) prepare(e Event) parcel {
	e.Result = nil
	if e.NoLog {
		censor(&e)
	}
	if diff, ok := e.Values.Get("diff"); ok && e.ShowDiff && e.Status == abi.StatusChanged && !e.Looped {
		e.Diff = s.diff(s.clean(diff))
	}
	p := parcel{event: s.cleanTexts(e.Event)}
	if e.Values == nil {
		return p
	}
	whole := s.options.Listen != nil || s.isShown(&e.Event)
	for i, c := range s.callbacks {
		if c.spec.Results == abi.ResultsAll && c.wants(e.Type) {
			whole = true
		} else if fields := pick(e.Values, c.spec.Fields); fields != nil {
			if p.fields == nil {
				p.fields = make([][]byte, len(s.callbacks))
			}
			p.fields[i] = s.serialise(fields)
		}
	}
	if whole {
		p.event.Result = s.serialise(e.Values)
	}
	return p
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
		e.Task.Name = s.Shown(e.Task.Name)
	}
	if e.Recap != nil && e.Recap.Custom != nil {
		e.Recap = new(*e.Recap)
		custom, _ := value.ParseJSON(e.Recap.Custom)
		e.Recap.Custom = s.serialise(custom)
	}
	return e
}

func (s *Stream) serialise(v any) []byte {
	data, _ := value.AppendJSON(nil, s.clean(v), value.JSONOptions{}) // a clean value is always valid JSON
	return data
}

// clean returns a copy of v that holds no secrets, and only what JSON can hold.
func (s *Stream) clean(v any) any { return (&cleaner{Set: s.secrets}).value(v, 0) }

type cleaner struct {
	*secrets.Set
	errors int
}

func (c *cleaner) value(v any, depth int) any {
	if depth > deepest {
		return "<< nested too deeply >>"
	}
	switch x := v.(type) {
	case nil, bool:
		return v
	case string:
		return c.Redact(x)
	case int, *big.Int, float64:
		return c.number(v)
	case value.Bytes:
		return c.Redact(string(x))
	case value.Time:
		return x.ISOFormat("T")
	case *value.Encrypted:
		return secrets.Mask
	case *value.Undefined:
		c.errors++
		return c.Redact(fmt.Sprintf("<< error %d - %s >>", c.errors, x))
	case *value.Map, value.Mapping:
		m, _ := value.AsMap(v)
		return c.mapping(m, depth)
	case *value.List, value.Tuple, value.Iterable:
		items, _ := value.Iterate(v)
		if words, ok := c.RedactWords(items); ok {
			return value.Tuple(words)
		}
		out := make([]any, len(items))
		for i, item := range items {
			out[i] = c.value(item, depth+1)
		}
		return value.Tuple(out)
	}
	return c.Redact(value.Str(v))
}

func (c *cleaner) number(v any) any {
	text := value.Str(v)
	if f, ok := v.(float64); ok && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return text
	}
	if len(text) >= secrets.Shortest && c.Redact(text) != text {
		return secrets.Mask
	}
	return v
}

// mapping leaves the keys at the top alone, since callbacks go by them.
func (c *cleaner) mapping(m *value.Map, depth int) *value.Map {
	out := value.NewMap(m.Len())
	for key, item := range m.All() {
		name := value.Str(key)
		switch key.(type) {
		case nil, bool:
			literal, _ := value.AppendJSON(nil, key, value.JSONOptions{})
			name = string(literal)
		}
		if secrets.IsVariable(name) && value.Truth(item) {
			item = secrets.Mask
		}
		if masked := c.Redact(name); depth > 0 && len(name) >= secrets.Shortest && masked != name {
			if name = masked; out.Has(name) {
				name = fmt.Sprintf("%s (%d)", masked, out.Len()+1)
			}
		}
		out.Set(name, c.value(item, depth+1))
	}
	return out
}
