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

// Voice carries the engine's own words to standard error: warnings, errors and the log. Once a run has begun they go
// through its event stream, which keeps them in order with the output. It takes secrets out, and is safe for concurrent use.
type Voice struct {
	stderr         io.Writer
	noDeprecations atomic.Bool
	said           sync.Map
	secrets        secrets.Set
	stream         atomic.Pointer[events.Stream]
}

// NewVoice returns a voice that writes to stderr.
func NewVoice(stderr io.Writer) *Voice { return &Voice{stderr: stderr} }

// Configure applies the settings about warnings.
func (v *Voice) Configure(c *config.Config) {
	v.noDeprecations.Store(!config.DeprecationWarnings.Get(c))
}

// Warn implements diag.Warn.
func (v *Voice) Warn(w diag.Warning) {
	if w.Deprecated && v.noDeprecations.Load() {
		return
	}
	text := w.String()
	if _, repeated := v.said.LoadOrStore(text, true); !repeated {
		v.say(abi.EventWarning, "WARNING", text)
	}
}

// Error reports what ends a command.
func (v *Voice) Error(err error) { v.say(abi.EventError, "ERROR", diag.Format(err)) }

func (v *Voice) say(kind abi.EventType, label, text string) {
	if stream := v.stream.Load(); stream != nil {
		stream.Emit(events.Event{Event: abi.Event{Type: kind, Message: text}})
		return
	}
	fmt.Fprintf(v.stderr, "[%s]: %s\n", label, v.Shown(text))
}

// Secrets returns the command's secrets, as far as they are known.
func (v *Voice) Secrets() *secrets.Set { return &v.secrets }

// Shown returns text as it may be printed: without secrets, and with control characters escaped.
func (v *Voice) Shown(text string) string { return v.secrets.Shown(text) }

// Write takes the log.
func (v *Voice) Write(line []byte) (int, error) {
	_, err := io.WriteString(v.stderr, v.Shown(string(line)))
	return len(line), err
}
