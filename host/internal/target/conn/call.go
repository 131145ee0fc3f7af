package conn

import (
	"context"
	"errors"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
)

// withAgent calls use with the target's agent. It tries once more if the connection is lost before the call or
// during a repeatable one, and again whenever use returns errStale.
func (t *Target) withAgent(ctx context.Context, repeatable bool, use func(context.Context, *agent) error) error {
	t.pool.noteActivity(false)
	for losses := 0; ; {
		mayRepeat, err := t.tryAgent(ctx, repeatable, use)
		switch {
		case errors.Is(err, errStale):
		case mayRepeat && losses == 0:
			losses++
			t.pool.options.Log.Debug("asking again", "error", err)
		default:
			return t.markUnknown(err)
		}
	}
}

func (t *Target) tryAgent(ctx context.Context, repeatable bool, use func(context.Context, *agent) error) (mayRepeat bool, err error) {
	var l *link
	if repeatable {
		l, err = t.acquire(ctx, false)
	} else {
		l, err = t.acquireTested(ctx)
	}
	if err != nil {
		return false, err
	}
	defer l.release()
	watched := ctx
	if repeatable && !l.Local {
		var stop func()
		watched, stop = l.watch(ctx)
		defer stop()
	}
	mayRepeat, err = t.callAgent(watched, l, repeatable, use)
	if err != nil && errors.Is(context.Cause(watched), errSilent) {
		return true, l.lost(errSilent)
	}
	return mayRepeat, err
}

func (t *Target) callAgent(ctx context.Context, l *link, repeatable bool, use func(context.Context, *agent) error) (mayRepeat bool, err error) {
	a, err := l.agent(ctx, t.launch, t.task)
	if err != nil {
		return ctx.Err() == nil && l.broken(), err
	}
	defer l.releaseAgent(a)
	if a.startedFor != t.task && time.Since(a.startedAt) > youngAgent {
		a.learnTimeLimit(ctx)
		if a.timeLimited.Load() {
			return false, errStale
		}
	}
	err = use(ctx, a)
	t.pool.noteActivity(false)
	switch {
	case err == nil:
		l.noteHeard()
	case errors.Is(err, protocol.ErrClosed) || errors.Is(err, protocol.ErrMalformed):
		if timedOut := a.mayHaveTimedOut(ctx); timedOut != nil {
			return false, timedOut
		}
		return repeatable, l.lost(a.exitReason(err))
	case ctx.Err() != nil && !errors.Is(context.Cause(ctx), errSilent):
		t.pool.cancelled.Store(a, true)
	}
	return false, err
}
