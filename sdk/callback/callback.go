// Package callback is the SDK for callbacks: plugins that are told what happens in a run, and print or record it.
//
//	func init() {
//		callback.Register("failures", func(run *abi.Run) (callback.Handler, error) {
//			return func(e *abi.Event) error {
//				if e.Type == abi.EventResult && e.Status == abi.StatusFailed {
//					callback.Print(e.Host + " failed at " + e.Task.Name + "\n")
//				}
//				return nil
//			}, nil
//		})
//	}
//
//	func main() {}
//
// Build it with GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared, and add its manifest.
//
// The package reads JSON without reflection, which keeps a callback small and quick. Results and options stay JSON:
// read them with Value, or with encoding/json if size is no concern.
package callback

import (
	"errors"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/guest"
)

// Handler is told each event that the manifest subscribes to, in order. An event with a TaskID has its Task set,
// provided that task_start is among them.
// An error ends the callback's part in the run, with a warning.
type Handler func(e *abi.Event) error

var (
	starters = map[string]func(*abi.Run) (Handler, error){}
	handler  Handler
	// tasks are those of the current play.
	tasks = map[int]*abi.Task{}

	// pending is what has been printed to stream, and not yet passed to the engine.
	pending []byte
	stream  int
)

// Register adds a callback under its name in the manifest. Call it from init. Start is called once, when a run begins.
func Register(name string, start func(run *abi.Run) (Handler, error)) { starters[name] = start }

// Feed handles events, given as JSON with one on each line. The engine calls it; so can a test.
func Feed(lines []byte) error {
	defer flush()
	for line := range strings.Lines(string(lines)) {
		if err := dispatch(decodeEvent(Value(line))); err != nil {
			return err
		}
	}
	return nil
}

func dispatch(e *abi.Event) (err error) {
	switch e.Type {
	case abi.EventRunStart:
		start := starters[e.Run.Plugin]
		if start == nil {
			return errors.New("the manifest names the callback " + e.Run.Plugin + ", but the code does not register it")
		}
		handler, err = start(e.Run)
		return err
	case abi.EventPlayStart:
		clear(tasks)
	case abi.EventTaskStart:
		tasks[e.TaskID] = e.Task
	}
	if e.Task == nil && e.TaskID != 0 {
		e.Task = tasks[e.TaskID]
		if e.Task == nil {
			e.Task = new(abi.Task) // the manifest does not subscribe to task_start
		}
	}
	return handler(e)
}

// Print writes to the run's standard output.
func Print(text string) { write(abi.Stdout, text) }

// PrintErr writes to the run's standard error.
func PrintErr(text string) { write(abi.Stderr, text) }

func write(to int, text string) {
	const longestWait = 1 << 20
	if to != stream || len(pending) > longestWait {
		flush()
	}
	stream, pending = to, append(pending, text...)
}

func flush() {
	if len(pending) > 0 {
		guest.Print(stream, pending)
		pending = pending[:0]
	}
}
