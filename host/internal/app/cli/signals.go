package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// stopPatience is how long a run that was told to stop may take to end in order.
const stopPatience = 10 * time.Second

// heedSignals has the first interrupt close drain, and the second end ctx, as SIGTERM and SIGHUP do at once. After
// that, a further interrupt or stopPatience ends the process. Call done when the run has ended.
func (a *app) heedSignals(parent context.Context) (ctx context.Context, drain <-chan struct{}, done func()) {
	signals := make(chan os.Signal, 3)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Losing its reader must not kill a run, and Ctrl-C ends the "tee" of a pipeline too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, stop := context.WithCancel(parent)
	draining, ended := make(chan struct{}), make(chan struct{})
	go func() {
		var late <-chan time.Time
		for drained := false; ; {
			select {
			case <-ended:
				return
			case <-late:
				a.abandon()
			case received := <-signals:
				switch interrupt := received == os.Interrupt; {
				case late != nil && interrupt:
					a.abandon()
				case interrupt && !drained:
					drained = true
					close(draining)
					// Output may be stuck, and the next signal must still be heard.
					go a.warn.At(diag.Pos{}, "interrupted: waiting for the tasks that are running; interrupt again to stop them")
				case late == nil:
					late = time.After(stopPatience)
					stop()
				}
			}
		}
	}()
	return ctx, draining, func() {
		signal.Stop(signals)
		close(ended)
		stop()
	}
}

// abandon ends the process without a recap. Agents see their connections end, and kill what they run.
func (a *app) abandon() {
	time.AfterFunc(time.Second, func() { os.Exit(engine.ExitInterrupted) }) // The message may be stuck too.
	fmt.Fprintln(a.stderr, "playwarden: no longer waiting for the run to stop")
	os.Exit(engine.ExitInterrupted)
}
