package engine

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/run/events"
)

// Reporter carries the engine's own words to standard error: warnings, errors and the log. Once a run has begun they go
// through its event stream, which keeps them in order with the output. It takes secrets out, and is safe for concurrent use.
type Reporter struct {
	stderr         io.Writer
	noDeprecations atomic.Bool
	warned         sync.Map
	secrets        secrets.Set
	stream         atomic.Pointer[events.Stream]
}

// NewReporter returns a reporter that writes to stderr.
func NewReporter(stderr io.Writer) *Reporter { return &Reporter{stderr: stderr} }

// Configure applies the settings about warnings.
func (r *Reporter) Configure(c *config.Config) {
	r.noDeprecations.Store(!config.DeprecationWarnings.Get(c))
}

// Warn implements diag.Warn.
func (r *Reporter) Warn(w diag.Warning) {
	if w.Deprecated && r.noDeprecations.Load() {
		return
	}
	text := w.String()
	if _, repeated := r.warned.LoadOrStore(text, true); !repeated {
		r.report(abi.EventWarning, "WARNING", text)
	}
}

// Error reports what ends a command.
func (r *Reporter) Error(err error) { r.report(abi.EventError, "ERROR", diag.Format(err)) }

func (r *Reporter) report(kind abi.EventType, label, text string) {
	if stream := r.stream.Load(); stream != nil {
		stream.Emit(events.Event{Event: abi.Event{Type: kind, Message: text}})
		return
	}
	fmt.Fprintf(r.stderr, "[%s]: %s\n", label, r.Shown(text))
}

// Secrets returns the command's secrets, as far as they are known.
func (r *Reporter) Secrets() *secrets.Set { return &r.secrets }

// Shown returns text as it may be printed: without secrets, and with control characters escaped.
func (r *Reporter) Shown(text string) string { return r.secrets.Shown(text) }

// Write takes the log.
func (r *Reporter) Write(line []byte) (int, error) {
	_, err := io.WriteString(r.stderr, r.Shown(string(line)))
	return len(line), err
}
