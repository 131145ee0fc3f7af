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
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// batchSize is roughly the most bytes of events in one call of a callback.
const batchSize = 128 << 10

// batchInterval is the least time between deliveries that nobody waits for. Results come one by one, and a callback
// that is woken for each spends more on waking than on printing.
const batchInterval = 5 * time.Millisecond

// dispatcher takes events from the queue to the callbacks. It is one goroutine's.
type dispatcher struct {
	*Stream
	ctx context.Context
	// receivers has an entry for each callback: nil once it has been dropped.
	receivers []*receiver
	// play and tasks are what a callback that takes over printing has missed.
	play  abi.Event
	tasks map[int]abi.Event
	// printErr is why there is no callback left to print.
	printErr error
	// delivered is when the last batch was.
	delivered time.Time
}

// receiver is a running callback.
type receiver struct {
	*callback
	// Either instance or helper is set.
	instance *sandbox.Instance
	helper   *pyplugin.RunningCallback
	input    bytes.Buffer
	// printed is held back until the call ends, so that a slow terminal does not count against the plugin.
	printed []printout
}

func (r *receiver) close() {
	if r.helper != nil {
		r.helper.Close()
		return
	}
	r.instance.Close()
}

type printout struct {
	stream int
	text   []byte
}

func (d *dispatcher) run() error {
	d.tasks = map[int]abi.Event{}
	d.listen(d.runStart(nil))
	d.receivers = make([]*receiver, len(d.callbacks))
	for i, chosen := range d.callbacks {
		var err error
		d.receivers[i], err = d.start(chosen)
		if err != nil {
			d.drop(i, err, nil)
		}
	}
	var batch []queued
	size := 0
	for p := range d.queue {
		if p.flushed == nil {
			d.listen(p.wholeFor(programs))
			batch = append(batch, p)
			size += 100 + max(len(p.whole[programs]), len(p.whole[people])) + len(p.event.Diff) + len(p.event.Message)
		}
		unclaimed := p.event.Type == abi.EventOutput && !d.printerShowsOutput()
		if p.event.Type == abi.EventOutput {
			<-d.output
			size += mostLines * (len(p.event.Host) + len(p.event.Delegate))
		}
		due := p.flushed != nil || unclaimed || problemStyles[p.event.Type].label != "" || size > batchSize || d.endsBatch(p.event)
		if !due && len(d.queue) == 0 && p.event.Type != abi.EventOutput && p.event.Type != abi.EventRunEnd {
			d.awaitMore()
		}
		if due || len(d.queue) == 0 {
			d.deliver(batch)
			d.delivered = time.Now()
			clear(batch)
			batch, size = batch[:0], 0
		}
		if unclaimed {
			d.console.showOutput(p.event)
		}
		d.console.showProblem(p.event)
		if p.flushed != nil {
			close(p.flushed)
		}
	}
	for _, r := range d.receivers {
		if r != nil {
			r.close()
		}
	}
	d.flushOutboxes()
	d.console.closeLog()
	for _, chosen := range d.callbacks {
		chosen.pickups.wait(pickupPatience)
	}
	return d.printErr
}

// awaitMore lets events gather for the rest of the batchInterval, unless someone waits for them.
func (d *dispatcher) awaitMore() {
	if rest := batchInterval - time.Since(d.delivered); rest > 0 {
		select {
		case <-time.After(rest):
		case <-d.urged:
		}
	}
}

func (d *dispatcher) printerShowsOutput() bool {
	return d.receivers[0] != nil && d.receivers[0].wants(abi.EventOutput)
}

// endsBatch reports whether another callback may have a line to add to what an event prints, as profile_tasks does.
func (d *dispatcher) endsBatch(e abi.Event) bool {
	return len(d.callbacks) > 1 && (e.Type == abi.EventTaskStart || e.Type == abi.EventRecap)
}

func (d *dispatcher) listen(e abi.Event) {
	if d.options.Listen != nil {
		d.options.Listen(e)
	}
}

// runStart returns the first event for a callback, or with nil for the listener.
func (d *dispatcher) runStart(of *callback) abi.Event {
	o, now := d.options, time.Now()
	run := &abi.Run{Verbosity: o.Verbosity, Check: o.Check, Diff: o.Diff, Color: d.console.color, Columns: d.console.columns}
	run.ID, run.Tags, run.SkipTags, run.Limit = d.id, d.allShown(o.Tags), d.allShown(o.SkipTags), d.Shown(o.Limit)
	_, run.Zone = now.Zone()
	if of != nil {
		run.Plugin, run.Options = of.plugin.Name(), of.options
	}
	return abi.Event{Type: abi.EventRunStart, Time: now.UnixMicro(), Run: run}
}

func (d *dispatcher) start(chosen *callback) (*receiver, error) {
	if chosen.python != nil {
		return d.startPython(chosen)
	}
	r := &receiver{callback: chosen}
	var err error
	r.instance, err = chosen.plugin.Start(d.ctx, sandbox.Imports{
		Call:  chosen.serve,
		Print: func(stream int, text []byte) { r.printed = append(r.printed, printout{stream, text}) },
	})
	if err != nil {
		return nil, err
	}
	if err := d.call(r, -1, []queued{{event: d.runStart(chosen)}}); err != nil {
		return nil, err
	}
	d.print(r)
	return r, nil
}

// call gives a receiver its share of a batch, with the fields at an index. An error closes the receiver.
func (d *dispatcher) call(r *receiver, index int, batch []queued) error {
	if r.helper != nil {
		return d.callPython(r, batch)
	}
	r.input.Reset()
	r.printed = nil
	encoder := json.NewEncoder(&r.input)
	encoder.SetEscapeHTML(false)
	var e abi.Event // Encoding moves it to the heap, so the batch shares one.
	for i := range batch {
		if t := batch[i].event.Type; t != abi.EventRunStart && !r.wants(t) {
			continue
		}
		e = d.eventFor(r.callback, index, &batch[i])
		if err := encoder.Encode(&e); err != nil {
			d.options.Log.Error("cannot encode an event", "type", e.Type, "error", err)
		}
	}
	if r.input.Len() == 0 {
		return nil
	}
	_, err := r.instance.Call(d.ctx, r.input.Bytes())
	if err != nil {
		r.instance.Close()
	}
	return err
}

func (d *dispatcher) print(r *receiver) {
	if r.helper != nil || !r.plugin.Builtin {
		r.printed = sanitize(r.printed, d.console.color)
	}
	for _, p := range r.printed {
		d.console.write(p.stream, p.text)
	}
}

func (d *dispatcher) deliver(batch []queued) {
	for i, r := range d.receivers {
		if r == nil {
			continue
		}
		if err := d.call(r, i, batch); err != nil {
			d.drop(i, err, batch)
		} else {
			d.print(r)
		}
	}
	for _, p := range batch {
		switch p.event.Type {
		case abi.EventPlayStart:
			d.play = p.event
			clear(d.tasks)
		case abi.EventTaskStart:
			d.tasks[p.event.TaskID] = p.event
		}
	}
}

// drop goes on without a callback. If it was the one that prints, the built-in default takes over from the batch on
// which it failed, or if that batch fails the default too, from the next one.
func (d *dispatcher) drop(index int, cause error, batch []queued) {
	d.receivers[index] = nil
	if index > 0 {
		d.warnNow(fmt.Sprintf("%v; the run goes on without it", cause))
		return
	}
	d.warnNow(fmt.Sprintf("%v; the callback default prints the rest of the run", cause))
	r, err := d.startDefault()
	if err == nil && d.call(r, 0, batch) != nil {
		d.warnNow(fmt.Sprintf("%d events could not be printed", len(batch)))
		r, err = d.startDefault()
	} else if err == nil {
		d.print(r)
	}
	d.receivers[0] = r
	if err != nil {
		d.printErr = fmt.Errorf("the run could not be printed: %w", err)
	}
}

// startDefault starts the built-in default, and tells it in silence of the current play and its tasks.
func (d *dispatcher) startDefault() (*receiver, error) {
	chosen, err := d.printer(defaultPrinter)
	if err != nil {
		return nil, err
	}
	r, err := d.start(chosen)
	if err != nil || d.play.Play == nil {
		return r, err
	}
	missed := []queued{{event: d.play}}
	for _, id := range slices.Sorted(maps.Keys(d.tasks)) {
		missed = append(missed, queued{event: d.tasks[id]})
	}
	if err := d.call(r, 0, missed); err != nil {
		return nil, err
	}
	return r, nil
}
