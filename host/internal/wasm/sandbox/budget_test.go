package sandbox

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

const (
	growthStep  = 4 * mebibyte
	growthTotal = 3 * growthStep
)

// growing grows by growthTotal in steps, and calls the engine after each.
var growing = func() []byte {
	step := w.Seq(w.Const(growthStep>>16), w.MemoryGrow, w.Drop, w.Const(0, 0), w.Call(w.EngineCall), w.Drop)
	return w.Plugin(step, step, step).Bytes()
}()

func calling(serve func(ctx context.Context) error) Imports {
	return Imports{Call: func(ctx context.Context, _ []byte) ([]byte, error) { return nil, serve(ctx) }}
}

var returning = calling(func(context.Context) error { return nil })

func (b *budget) state() (used, waiting int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used, len(b.queue)
}

// openWithBudget has no end to its patience, so that only the rules of the budget can avoid a deadlock.
func openWithBudget(t *testing.T, limit int) (*Program, *budget) {
	p := open(t, Options{Limits: Limits{TotalMemory: limit}}, growing)
	p.sandbox.budget.patience = time.Hour
	return p, p.sandbox.budget
}

func TestInstancesThatGrowAndHandOverStayWithinTheBudget(t *testing.T) {
	for _, limit := range []int{1, 5 * growthStep} {
		p, b := openWithBudget(t, limit)
		var exceeded atomic.Int64
		measuring := calling(func(context.Context) error {
			// One family may overdraw, and has two instances at a time.
			if used, _ := b.state(); used > limit+2*growthTotal {
				exceeded.Store(int64(used))
			}
			time.Sleep(time.Millisecond)
			return nil
		})
		handingOver := calling(func(ctx context.Context) error {
			_, err := once(ctx, p, measuring, "")
			return err
		})
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() {
				if _, err := once(t.Context(), p, handingOver, ""); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if used, waiting := b.state(); used != 0 || waiting != 0 || exceeded.Load() != 0 {
			t.Errorf("with a budget of %d: %d bytes and %d waiters are left, and it was exceeded at %d", limit, used, waiting, exceeded.Load())
		}
	}
}

// hold starts a call that overdraws the budget and stays in the engine until the test ends, or release is called.
func hold(t *testing.T, p *Program) (release func()) {
	ctx, release := context.WithCancel(t.Context())
	holding, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = once(ctx, p, calling(func(ctx context.Context) error { // It ends by being cancelled.
			close(holding)
			<-ctx.Done()
			return ctx.Err()
		}), "")
	}()
	t.Cleanup(func() { <-ended })
	<-holding
	return release
}

func awaitWaiter(b *budget) {
	for _, waiting := b.state(); waiting == 0; _, waiting = b.state() {
		time.Sleep(time.Millisecond)
	}
}

func TestAWaitForRoomIsNotComputeTime(t *testing.T) {
	p, b := openWithBudget(t, 1)
	p.sandbox.limits.Compute = 4 * shortCall
	release := hold(t, p)
	go func() {
		awaitWaiter(b)
		time.Sleep(6 * shortCall)
		release()
	}()
	if _, err := once(t.Context(), p, returning, ""); err != nil {
		t.Error(err)
	}
}

func TestAWaitForRoomCanBeCancelled(t *testing.T) {
	p, b := openWithBudget(t, 1)
	hold(t, p)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		awaitWaiter(b)
		cancel()
	}()
	_, err := once(ctx, p, returning, "")
	if used, waiting := b.state(); !errors.Is(err, context.Canceled) || used != growthStep || waiting != 0 {
		t.Errorf("got %v, with %d bytes used and %d waiters", err, used, waiting)
	}
}

// The call that has the room may be waiting, on its target, for what the next one will do.
func TestAQueueThatStandsStillMovesOn(t *testing.T) {
	p, b := openWithBudget(t, 1)
	b.patience = shortCall
	hold(t, p)
	if _, err := once(t.Context(), p, returning, ""); err != nil {
		t.Error(err)
	}
}

func TestOnlyModulesThatGrowFarWait(t *testing.T) {
	p, _ := openWithBudget(t, 1)
	hold(t, p)
	small, callback := w.Plugin(w.Const(freeGrowth>>16), w.MemoryGrow, w.Drop), w.Plugin(w.Const(growthTotal>>16), w.MemoryGrow, w.Drop)
	callback.Funcs[w.Entry].Name = abi.KindCallback.Entry()
	for kind, file := range map[abi.Kind]w.File{abi.KindModule: small, abi.KindCallback: callback} {
		other := p.sandbox.Program(Source{Read: func() ([]byte, error) { return file.Bytes(), nil }})
		inst, err := other.Start(t.Context(), kind, "test", Imports{})
		must(t, err)
		_, err = inst.Call(t.Context(), nil)
		must(t, err)
		inst.Close()
	}
}
