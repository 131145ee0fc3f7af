// Package events carries what happens in a run to the callbacks, in order and without secrets.
//
//	Emit: censor, redact, serialise --queue--> one goroutine: listener, then batches to each callback --> terminal, log
package events

import (
	"cmp"
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// queueLength is how many events may wait before Emit does.
const queueLength = 2048

// Options describe a run's output.
type Options struct {
	// Registry must already hold the folders of callbacks beside the playbook. Open adds those of the settings.
	Registry *plugin.Registry
	Config   *config.Config
	// Stdout and Stderr may be nil.
	Stdout, Stderr io.Writer
	// Terminal, if set, gets a status line when Stdout is a terminal.
	Terminal    *terminal.Terminal
	Verbosity   int
	Check, Diff bool
	// Tags, SkipTags and Limit are what the run was narrowed to.
	Tags, SkipTags []string
	Limit          string
	// Send, if set, stands in for the network when a callback makes a request.
	Send visit.Sender
	// Callback overrides the setting stdout_callback.
	Callback string
	// OnlyStdout leaves out all callbacks but the one that prints, as ad hoc commands do by default.
	OnlyStdout bool
	// Listen is told each event, with its whole result, on one goroutine. It must not call the Stream.
	Listen func(abi.Event)
	Log    hclog.Logger
	// Secrets, if set, holds those that are known already, and gets those that turn up.
	Secrets *secrets.Set
	// Python, if set, has the callbacks that are not Wasm.
	Python *pyplugin.Callbacks
}

// Event is an event as the engine knows it.
type Event struct {
	abi.Event
	// Values is the result. It is serialised only if someone wants it, and may hold a *value.Undefined. The warnings
	// and deprecations of an item or a result in it become events of their own.
	Values *value.Map
	// NoLog hides the result, the label and the message. ShowDiff makes Diff from the result of a change.
	NoLog, ShowDiff bool
	// Subject is the play or the task that starts. Only Python callbacks get it.
	Subject *pyplugin.Subject
}

// Stream is a run's events. It is safe for concurrent use.
type Stream struct {
	options Options
	// id names the run.
	id      string
	secrets *secrets.Set
	// callbacks starts with the one that prints. The list never changes.
	callbacks []*callback
	console   *console
	warned    sync.Map
	progress  *progress
	// inPython says that the dispatcher is waiting for a Python callback.
	inPython atomic.Bool

	queue chan queued
	// urged has an entry once something is in the queue that must not wait for a batch to fill.
	urged chan struct{}
	// output has an entry for each event of live output that is in the queue.
	output chan struct{}
	// closing is held for reading while sending to the queue.
	closing sync.RWMutex
	closed  bool
	done    chan struct{}
	err     error
}

// queued is an event that is ready for delivery, or a request to be told when all before it have been delivered.
type queued struct {
	// event has no result and no custom stats. Whole has those, for each audience that wants them.
	event abi.Event
	whole [audiences][]byte
	// fields has, for each callback, the part of the result that it gets otherwise.
	fields [][]byte
	// artifacts are the run's stats with nothing masked, for the callbacks that were granted them.
	artifacts []byte
	subject   *pyplugin.Subject
	flushed   chan struct{}
}

// Open chooses the callbacks and starts them in the background. The stream itself sends the events that start and
// end the run. It outlives ctx, so that an interrupted run still gets its recap.
func Open(ctx context.Context, o Options) (*Stream, error) {
	if o.Log == nil {
		o.Log = hclog.NewNullLogger()
	}
	s := &Stream{options: o, id: uuid.NewString(), secrets: cmp.Or(o.Secrets, &secrets.Set{}), console: newConsole(o), queue: make(chan queued, queueLength), done: make(chan struct{})}
	if err := s.chooseCallbacks(); err != nil {
		return nil, err
	}
	if err := s.console.openLog(config.LogPath.Get(o.Config)); err != nil {
		s.warnNow("the run is not logged: " + err.Error())
	}
	s.output, s.urged = make(chan struct{}, outputInFlight), make(chan struct{}, 1)
	s.showProgress()
	go func() {
		defer close(s.done)
		defer o.Terminal.HideStatus()
		s.err = (&dispatcher{Stream: s, ctx: context.WithoutCancel(ctx)}).run()
	}()
	return s, nil
}

// Emit sends an event. It has no use for e.Values once it returns. A warning is sent only the first time.
func (s *Stream) Emit(e Event) {
	if e.Values == nil && e.Result != nil {
		parsed, _ := value.ParseJSON(e.Result)
		e.Values, _ = parsed.(*value.Map)
	}
	switch e.Type {
	case abi.EventRunStart, abi.EventRunEnd:
		return
	case abi.EventWarning:
		if _, repeated := s.warned.LoadOrStore(e.Message, true); repeated {
			return
		}
	case abi.EventItem, abi.EventResult:
		s.emitWarnings(e)
	}
	e.Time = time.Now().UnixMicro()
	p := s.prepare(e)
	s.progress.note(&p.event)
	p.subject = e.Subject
	send := s.send
	if e.Type == abi.EventWarning && s.inPython.Load() {
		send = s.offer
	}
	sent := send(p)
	if !sent {
		s.console.showProblem(p.event)
	}
	// A Python callback may change the hosts' variables as a play starts.
	if e.Type == abi.EventPlayStart && s.hasPython() {
		s.Flush()
	}
}

func (s *Stream) emitWarnings(e Event) {
	if e.Show || e.NoLog {
		return
	}
	warnings, _ := value.Seq(e.Values.Value("warnings"))
	if deprecations, ok := value.Seq(e.Values.Value("deprecations")); ok && config.DeprecationWarnings.Get(s.options.Config) {
		warnings = append(warnings[:len(warnings):len(warnings)], deprecations...)
	}
	for _, warning := range warnings {
		if details, ok := warning.(*value.Map); ok {
			warning = details.Value("msg")
		}
		s.Emit(Event{Event: abi.Event{Type: abi.EventWarning, Message: value.Str(warning)}})
	}
}

func (s *Stream) send(p queued) bool {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if !s.closed {
		if p.event.Type == abi.EventOutput {
			s.output <- struct{}{}
		}
		s.queue <- p
		if p.flushed != nil || p.event.Type == abi.EventOutput || len(s.queue) > queueLength/2 {
			s.urge()
		}
	}
	return !s.closed
}

func (s *Stream) urge() {
	select {
	case s.urged <- struct{}{}:
	default:
	}
}

// warnNow prints a warning of the stream's own, which cannot wait in the queue.
func (s *Stream) warnNow(message string) {
	s.console.showProblem(abi.Event{Type: abi.EventWarning, Message: s.Shown(message)})
}

// Secret keeps text out of all later events.
func (s *Stream) Secret(text string) { s.secrets.Add(text) }

// Secrets returns all that is kept out of events.
func (s *Stream) Secrets() *secrets.Set { return s.secrets }

// Redact returns text without the secrets in it.
func (s *Stream) Redact(text string) string { return s.secrets.Redact(text) }

// Shown returns text as it may be printed: without secrets, and with control characters escaped.
func (s *Stream) Shown(text string) string { return s.secrets.Shown(text) }

// Flush returns once all events so far have been delivered and printed.
func (s *Stream) Flush() {
	flushed := make(chan struct{})
	sent := s.send(queued{flushed: flushed})
	if sent {
		<-flushed
	}
}

// Close delivers what is left and ends the callbacks. It fails if no callback could print the run. Later warnings
// and errors are still printed.
func (s *Stream) Close() error { return s.CloseWith(nil) }

// CloseWith is Close for a run that an error may have stopped, which the callbacks are told.
func (s *Stream) CloseWith(cause error) error {
	end := abi.Event{Type: abi.EventRunEnd, Time: time.Now().UnixMicro()}
	if cause != nil {
		end.Message = s.Shown(diag.Format(cause))
	}
	s.closing.Lock()
	if !s.closed {
		s.closed = true
		s.queue <- queued{event: end}
		close(s.queue)
		s.urge()
	}
	s.closing.Unlock()
	<-s.done
	return s.err
}
