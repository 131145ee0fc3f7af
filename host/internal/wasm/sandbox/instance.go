package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero/api"

	"github.com/playwarden/playwarden/abi"
)

// Imports are what a plugin can ask of the engine. They run on the goroutine of Instance.Call, and may keep the
// bytes that they get. A plugin that uses one that is nil fails, and so does one whose import returns an error.
type Imports struct {
	Call      func(ctx context.Context, request []byte) ([]byte, error)
	Print     func(stream int, text []byte)
	StepOrder func(a, b uint32) (int, error)
}

// Instance is a running plugin. Its state lasts from one call to the next. Calls take turns.
type Instance struct {
	program *Program
	kind    abi.Kind
	name    string
	imports Imports
	entry   api.Function
	command bool
	account *account
	closing atomic.Bool

	// mu is held during a call.
	mu sync.Mutex
	// machine is nil after Close, and after a call has failed.
	machine *machine
	// earned lets a callback print a whole run at its end.
	earned int
}

// Call passes input to the plugin's entry, and returns its output. After an error the instance is of no more use.
func (i *Instance) Call(ctx context.Context, input []byte) ([]byte, error) {
	i.mu.Lock()
	output, err := i.call(ctx, input)
	i.mu.Unlock()
	if err != nil || i.closing.Load() {
		i.Close()
	}
	if err != nil {
		return nil, i.named(err)
	}
	return output, nil
}

func (i *Instance) call(ctx context.Context, input []byte) ([]byte, error) {
	if i.machine == nil {
		return nil, errors.New("has already ended")
	}
	c := &call{machine: i.machine, sandbox: i.program.sandbox, name: i.name, imports: i.imports, closing: &i.closing}
	c.account = i.account
	ctx = context.WithValue(ctx, familyKey{}, i.account.family)
	c.offer(input)
	c.earned = i.earned
	params := []uint64{uint64(len(input))}
	if c.command = i.command; c.command {
		params = nil
	}
	err := c.run(ctx, i.entry, params...)
	i.earned = max(i.earned+printedPerByte*len(input)-c.printed, 0)
	return c.output, err
}

// Close ends the instance. It may be called again, and during a call, which it interrupts without waiting for it.
func (i *Instance) Close() { i.end(i.program.release) }

// Discard is Close, and frees the instance's memory instead of keeping it ready for another.
func (i *Instance) Discard() { i.end((*machine).close) }

func (i *Instance) end(dispose func(*machine)) {
	i.closing.Store(true)
	if !i.mu.TryLock() {
		return // Call closes the instance when it returns.
	}
	defer i.mu.Unlock()
	if i.machine != nil {
		dispose(i.machine)
		i.account.close()
		i.machine, i.entry = nil, nil
	}
}

func (i *Instance) named(err error) error { return fmt.Errorf("the %s %s %w", i.kind, i.name, err) }
