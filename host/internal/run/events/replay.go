package events

import (
	"context"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// replayBatch is how many events Replay puts in one call, so that a callback meets both several and few.
const replayBatch = 3

// replayID is the same in each replay, so that a test can expect it.
const replayID = "00000000-0000-4000-8000-000000000001"

// Replay gives one callback a run's events as a Stream would, but with their own times. It adds the events that start
// and end the run. Where a Stream would drop the callback, it returns why.
func Replay(ctx context.Context, o Options, p *plugin.Plugin, recorded []abi.Event) error {
	s := &Stream{options: o, id: replayID, secrets: &secrets.Set{}, console: newConsole(o)}
	chosen, err := s.configure(p)
	if err != nil {
		return err
	}
	s.callbacks = []*callback{chosen}
	defer s.flushOutboxes()
	c := &dispatcher{Stream: s, ctx: ctx}
	r, err := c.start(chosen)
	if err != nil {
		return err
	}
	defer r.instance.Close()
	var prepared []queued
	end := abi.Event{Type: abi.EventRunEnd}
	for _, e := range recorded {
		parsed, _ := value.ParseJSON(e.Result) // Most events have no result.
		values, _ := parsed.(*value.Map)
		prepared, end.Time = append(prepared, s.prepare(Event{Event: e, Values: values})), e.Time
	}
	for batch := range slices.Chunk(append(prepared, queued{event: end}), replayBatch) {
		if err := c.call(r, 0, batch); err != nil {
			return err
		}
		c.print(r)
	}
	return nil
}
