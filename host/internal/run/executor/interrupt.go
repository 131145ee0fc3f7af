package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// errCutOff is the end of a task that was stopped after it had begun to work on its target.
var errCutOff = fmt.Errorf("%w; %s", terminal.ErrInterrupted, conn.UnknownOutcome)

func (e *Executor) draining() bool {
	select {
	case <-e.Drain:
		return true
	default:
		return false
	}
}

// pause waits before a loop's next item or a task's next try. Those are new work, so any interrupt is an error.
func (e *Executor) pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		case <-e.Drain:
		}
	}
	if ctx.Err() != nil || e.draining() {
		return terminal.ErrInterrupted
	}
	return nil
}

// interrupt fails an attempt in a way that no keyword ignores.
func (a *attempt) interrupt(err error) {
	if err != nil {
		a.unreachable, a.ignoreErrors = false, false
		a.fail(err)
	}
}

func (a *attempt) interrupted() bool { return errors.Is(a.problem, terminal.ErrInterrupted) }
