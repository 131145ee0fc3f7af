package sandbox

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero/api"
	"golang.org/x/sys/unix"
)

// shortCall is how long a call is measured by the wall clock, which is cheap to read. That clock also counts the wait
// for a processor, which on a busy controller is most of the time, so a longer call is measured by its thread's.
const shortCall = 100 * time.Millisecond

// mostCredited bounds the data that earns a call more time, so that one which reads for ever is still stopped.
const mostCredited = 1024 * mebibyte

// printedPerByte is how much more a plugin may print for each byte of its input.
const printedPerByte = 8

// call is one run of guest code, and keeps it within the limits.
type call struct {
	machine *machine
	sandbox *Sandbox
	name    string
	imports Imports
	closing *atomic.Bool
	ctx     context.Context
	// account is nil while a program sets itself up.
	account *account
	// command says that the input and output are the guest's standard ones.
	command bool

	// waiting is the part of the input or reply that the guest has not read, and largest the size of the largest.
	waiting []byte
	largest int
	// given counts the bytes of the input and all replies.
	given  int
	output []byte
	// earned is what earlier calls of the instance might have printed for their input, and did not.
	printed, earned int
	stderr          transcript

	// spent is the compute time up to the moment resumed.
	spent   time.Duration
	resumed time.Time
	// onThread says that the call has run for long, and so keeps its thread. It is then measured by the thread's own
	// clock, which was at used when it resumed.
	onThread bool
	used     time.Duration
	// failure is why the engine ended the call.
	failure error
}

type callKey struct{}

// callOf returns the call that an import is serving.
func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// run calls a guest's function. Its error reads on from the plugin's name.
func (c *call) run(ctx context.Context, function api.Function, params ...uint64) error {
	if err := ctx.Err(); err != nil {
		return stopped(err)
	}
	c.ctx, c.resumed = ctx, time.Now()
	c.machine.call = c
	err := function.CallWithStack(context.WithValue(ctx, callKey{}, c), params)
	c.machine.call = nil
	if c.onThread {
		c.onThread = false
		runtime.UnlockOSThread()
	}
	c.stderr.log(c.sandbox.log, c.name)
	if err == nil {
		err = c.machine.afterReturn()
	}
	if err == nil {
		return nil
	}
	c.machine.spoiled = true
	if c.failure != nil {
		return c.failure
	}
	return c.ended(err)
}

func stopped(cause error) error { return fmt.Errorf("was stopped: %w", cause) }

// abort ends the call from inside an import. wazero catches the panic.
func (c *call) abort(err error) {
	c.failure = err
	panic(err)
}

func (c *call) abortf(format string, args ...any) { c.abort(fmt.Errorf(format, args...)) }

// poll accounts for the time since the guest resumed, and ends the call if it should not go on.
func (c *call) poll() {
	if c.onThread {
		c.spent += threadTime() - c.used
	} else if c.spent += min(time.Since(c.resumed), shortCall); c.spent >= shortCall {
		runtime.LockOSThread()
		c.onThread = true
	}
	c.resume()
	switch {
	case c.ctx.Err() != nil:
		c.abort(stopped(c.ctx.Err()))
	case c.closing != nil && c.closing.Load():
		c.abort(stopped(errClosed))
	case c.spent > c.allowedTime():
		c.abortf("was stopped at its time limit of %s", c.allowedTime())
	}
}

// resume leaves out the time since the last poll, which was the engine's.
func (c *call) resume() {
	if c.onThread {
		c.used = threadTime()
	} else {
		c.resumed = time.Now()
	}
}

// waitForRoom returns when the guest's memory may grow by so many bytes. The wait is not compute time.
func (c *call) waitForRoom(bytes int) {
	c.poll()
	c.account.take(bytes, func() {
		c.resume()
		c.poll()
	})
	c.resume()
}

func threadTime() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now); err != nil {
		return time.Duration(time.Now().UnixNano())
	}
	return time.Duration(now.Nano())
}

func (c *call) allowedTime() time.Duration {
	compute := c.sandbox.limits.Compute
	return compute + compute/10*time.Duration(min(c.given, mostCredited)/mebibyte)
}

// checkPrinted ends the call if it has written more text than it may.
func (c *call) checkPrinted(written int, where string) {
	if limit := c.sandbox.limits.Print + printedPerByte*c.largest + c.earned; written > limit {
		c.abortf("was stopped at its limit of %s of output to %s", size(limit), where)
	}
}

// offer makes data what the guest reads next.
func (c *call) offer(data []byte) {
	c.waiting = data
	c.given += len(data)
	c.largest = max(c.largest, len(data))
}

// view returns a part of the guest's memory, which is valid until the guest resumes.
func (c *call) view(function string, pointer, length uint64) []byte {
	data, ok := c.machine.module.Memory().Read(api.DecodeU32(pointer), api.DecodeU32(length))
	if !ok {
		c.abortf("passed %s a buffer outside its memory (%d bytes at %#x)", function, api.DecodeU32(length), api.DecodeU32(pointer))
	}
	return data
}

func size(bytes int) string {
	if bytes < mebibyte {
		return fmt.Sprintf("%d bytes", bytes)
	}
	return fmt.Sprintf("%d MiB", bytes/mebibyte)
}
