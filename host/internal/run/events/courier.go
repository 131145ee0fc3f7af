package events

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// batchSize is roughly the most bytes of events in one call of a callback.
const batchSize = 128 << 10

// courier takes events from the queue to the callbacks. It is one goroutine's.
type courier struct {
	*Stream
	ctx context.Context
	// receivers has an entry for each callback: nil once it has been dropped.
	receivers []*receiver
	// play and tasks are what a callback that takes over printing has missed.
	play  abi.Event
	tasks map[int]abi.Event
	// unprinted is why there is no callback left to print.
	unprinted error
}

// receiver is a running callback.
type receiver struct {
	*callback
	instance *sandbox.Instance
	input    bytes.Buffer
	// printed is held back until the call ends, so that a slow terminal does not count against the plugin.
	printed []printout
}

type printout struct {
	stream int
	text   []byte
}

func (c *courier) run() error {
	c.tasks = map[int]abi.Event{}
	c.listen(c.runStart(nil))
	c.receivers = make([]*receiver, len(c.callbacks))
	for i, chosen := range c.callbacks {
		var err error
		if c.receivers[i], err = c.start(chosen); err != nil {
			c.drop(i, err, nil)
		}
	}
	var batch []parcel
	size := 0
	for p := range c.queue {
		if p.flushed == nil {
			c.listen(p.event)
			batch, size = append(batch, p), size+100+len(p.event.Result)+len(p.event.Diff)+len(p.event.Message)
		}
		unclaimed := p.event.Type == abi.EventOutput && !c.printerShowsOutput()
		if p.event.Type == abi.EventOutput {
			<-c.output
			size += mostLines * (len(p.event.Host) + len(p.event.Delegate))
		}
		if p.flushed != nil || unclaimed || complaints[p.event.Type].label != "" || size > batchSize || len(c.queue) == 0 || c.endsBatch(p.event) {
			c.deliver(batch)
			clear(batch)
			batch, size = batch[:0], 0
		}
		if unclaimed {
			c.console.showOutput(p.event)
		}
		if c.console.complain(p.event); p.flushed != nil {
			close(p.flushed)
		}
	}
	for _, r := range c.receivers {
		if r != nil {
			r.instance.Close()
		}
	}
	c.console.closeLog()
	return c.unprinted
}

func (c *courier) printerShowsOutput() bool {
	return c.receivers[0] != nil && c.receivers[0].wants(abi.EventOutput)
}

// endsBatch reports whether another callback may have a line to add to what an event prints, as profile_tasks does.
func (c *courier) endsBatch(e abi.Event) bool {
	return len(c.callbacks) > 1 && (e.Type == abi.EventTaskStart || e.Type == abi.EventRecap)
}

func (c *courier) listen(e abi.Event) {
	if c.options.Listen != nil {
		c.options.Listen(e)
	}
}

// runStart returns the first event for a callback, or with nil for the listener.
func (c *courier) runStart(of *callback) abi.Event {
	o, now := c.options, time.Now()
	run := &abi.Run{Verbosity: o.Verbosity, Check: o.Check, Diff: o.Diff, Color: c.console.color, Columns: c.console.columns}
	if _, run.Zone = now.Zone(); of != nil {
		run.Plugin, run.Options = of.plugin.Name(), of.options
	}
	return abi.Event{Type: abi.EventRunStart, Time: now.UnixMicro(), Run: run}
}

func (c *courier) start(chosen *callback) (*receiver, error) {
	r := &receiver{callback: chosen}
	var err error
	r.instance, err = chosen.plugin.Start(c.ctx, sandbox.Imports{
		Call:  chosen.serve,
		Print: func(stream int, text []byte) { r.printed = append(r.printed, printout{stream, text}) },
	})
	if err != nil {
		return nil, err
	}
	if err := c.call(r, -1, []parcel{{event: c.runStart(chosen)}}); err != nil {
		return nil, err
	}
	c.print(r)
	return r, nil
}

// call gives a receiver its share of a batch, with the fields at an index. An error closes the receiver.
func (c *courier) call(r *receiver, index int, batch []parcel) error {
	r.input.Reset()
	r.printed = nil
	encoder := json.NewEncoder(&r.input)
	encoder.SetEscapeHTML(false)
	for _, p := range batch {
		e := p.event
		if e.Type != abi.EventRunStart && !r.wants(e.Type) {
			continue
		}
		if whole := r.spec.Results == abi.ResultsAll || r.spec.Results == abi.ResultsShown && c.isShown(&e); !whole {
			if e.Result = nil; p.fields != nil {
				e.Result = p.fields[index]
			}
		}
		if err := encoder.Encode(&e); err != nil {
			c.options.Log.Error("cannot encode an event", "type", e.Type, "error", err)
		}
	}
	if r.input.Len() == 0 {
		return nil
	}
	_, err := r.instance.Call(c.ctx, r.input.Bytes())
	if err != nil {
		r.instance.Close()
	}
	return err
}

func (c *courier) print(r *receiver) {
	if !r.plugin.Builtin {
		r.printed = tame(r.printed, c.console.color)
	}
	for _, p := range r.printed {
		c.console.write(p.stream, p.text)
	}
}

func (c *courier) deliver(batch []parcel) {
	for i, r := range c.receivers {
		if r == nil {
			continue
		}
		if err := c.call(r, i, batch); err != nil {
			c.drop(i, err, batch)
		} else {
			c.print(r)
		}
	}
	for _, p := range batch {
		switch p.event.Type {
		case abi.EventPlayStart:
			c.play = p.event
			clear(c.tasks)
		case abi.EventTaskStart:
			c.tasks[p.event.TaskID] = p.event
		}
	}
}

// drop goes on without a callback. If it was the one that prints, the built-in default takes over from the batch on
// which it failed, or if that batch fails the default too, from the next one.
func (c *courier) drop(index int, cause error, batch []parcel) {
	c.receivers[index] = nil
	if index > 0 {
		c.warnNow(fmt.Sprintf("%v; the run goes on without it", cause))
		return
	}
	c.warnNow(fmt.Sprintf("%v; the callback default prints the rest of the run", cause))
	r, err := c.standIn()
	if err == nil && c.call(r, 0, batch) != nil {
		c.warnNow(fmt.Sprintf("%d events could not be printed", len(batch)))
		r, err = c.standIn()
	} else if err == nil {
		c.print(r)
	}
	if c.receivers[0] = r; err != nil {
		c.unprinted = fmt.Errorf("the run could not be printed: %w", err)
	}
}

// standIn starts the built-in default, and tells it in silence of the current play and its tasks.
func (c *courier) standIn() (*receiver, error) {
	chosen, err := c.printer("ansible.builtin.default")
	if err != nil {
		return nil, err
	}
	r, err := c.start(chosen)
	if err != nil || c.play.Play == nil {
		return r, err
	}
	missed := []parcel{{event: c.play}}
	for _, id := range slices.Sorted(maps.Keys(c.tasks)) {
		missed = append(missed, parcel{event: c.tasks[id]})
	}
	if err := c.call(r, 0, missed); err != nil {
		return nil, err
	}
	return r, nil
}
