package events

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// pythonEvents are all but live output, for which Ansible's callbacks have no method.
var pythonEvents = []abi.EventType{
	abi.EventPlaybookStart, abi.EventPlayStart, abi.EventNoHostsMatched, abi.EventNoHostsLeft, abi.EventTaskStart,
	abi.EventHostStart, abi.EventItem, abi.EventResult, abi.EventRetry, abi.EventAsyncPoll, abi.EventAsyncEnd,
	abi.EventInclude, abi.EventNotify, abi.EventNotice, abi.EventRecap,
}

// findPython returns the Python callback with a name, or why it may not run. Both are nil if there is none.
func (s *Stream) findPython(name string, prints bool) (*callback, *diag.Error) {
	if s.options.Python == nil {
		return nil, nil
	}
	found, err := s.options.Python.FindCallback(name)
	if err != nil {
		return nil, diag.At(diag.Pos{}, err)
	}
	if found.Path == "" {
		return nil, nil
	}
	spec := abi.CallbackSpec{Stdout: prints, ForPeople: prints, Results: abi.ResultsAll, Events: pythonEvents}
	return &callback{python: &found, spec: spec}, nil
}

// replacedByPython reports whether the project's own callback, which may run, has the short name of a built-in one.
// ansible-runner's awx_display is made of ansible-core's internals, and so never does.
func (s *Stream) replacedByPython(name string) bool {
	_, isOwn := s.options.Registry.Foreign(abi.KindCallback, name)
	if !isOwn || name == "awx_display" || strings.Contains(name, ".") {
		return false
	}
	found, _ := s.findPython(name, false) // One that may not run leaves the built-in one in place.
	return found != nil
}

// addPython adds a Python callback that does not print the run. problem says why there is no Wasm one of that name.
func (s *Stream) addPython(name string, problem *diag.Error) {
	found, refusal := s.findPython(name, false)
	if found == nil {
		s.warnNow(cmp.Or(refusal, problem).Msg + "; the run goes on without it")
		return
	}
	if !slices.ContainsFunc(s.callbacks, func(c *callback) bool { return c.python != nil && c.python.Path == found.python.Path }) {
		s.callbacks = append(s.callbacks, found)
	}
}

// addPythonExtras adds those in folders that need no enabling, and the enabled ones that are not Wasm.
func (s *Stream) addPythonExtras() {
	enabled := config.CallbacksEnabled.Get(s.options.Config)
	for _, name := range s.options.Registry.UnaskedCallbacks(enabled) {
		path, _ := s.options.Registry.Foreign(abi.KindCallback, name)
		s.addPython(name, notWasm(path))
	}
	for _, name := range enabled {
		if _, problem := s.find(name); name != "" && (problem != nil || s.replacedByPython(name)) {
			s.addPython(name, problem)
		}
	}
}

func (s *Stream) hasPython() bool {
	return slices.ContainsFunc(s.callbacks, func(c *callback) bool { return c.python != nil })
}

func (d *dispatcher) startPython(chosen *callback) (*receiver, error) {
	running, printed, err := d.options.Python.Start(*chosen.python, d.runStart(nil).Run, chosen.spec.Stdout)
	if err != nil {
		return nil, errors.New(diag.At(diag.Pos{}, err).Msg)
	}
	r := &receiver{callback: chosen, helper: running}
	r.hold(printed)
	d.print(r)
	return r, nil
}

// callPython is call for a Python callback.
func (d *dispatcher) callPython(r *receiver, batch []queued) error {
	var events []pyplugin.Event
	for i := range batch {
		if r.wants(batch[i].event.Type) {
			events = append(events, pyplugin.Event{Event: batch[i].wholeFor(r.audience()), Subject: batch[i].subject})
		}
	}
	d.inPython.Store(true)
	defer d.inPython.Store(false)
	printed, err := r.helper.Deliver(events)
	if err != nil {
		return errors.New(diag.At(diag.Pos{}, err).Msg)
	}
	r.hold(printed)
	return nil
}

func (r *receiver) hold(printed []pyplugin.Printed) {
	r.printed = nil
	for _, p := range printed {
		r.printed = append(r.printed, printout{p.Stream, []byte(p.Text)})
	}
}

// offer is send that never waits. A template that a Python callback has rendered may give a warning, and the
// dispatcher would then wait for room in its own queue.
func (s *Stream) offer(p queued) bool {
	if !s.closing.TryRLock() {
		return false
	}
	defer s.closing.RUnlock()
	if s.closed {
		return false
	}
	select {
	case s.queue <- p:
		return true
	default:
		return false
	}
}
