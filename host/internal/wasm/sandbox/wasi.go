package sandbox

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// statelessWASI holds the functions that leave nothing behind in wazero. Another, such as fd_close, might.
var statelessWASI = map[string]bool{
	"clock_res_get": true, "clock_time_get": true, "fd_fdstat_get": true, "fd_write": true, "poll_oneoff": true,
	"random_get": true, "sched_yield": true,
}

// offerWASI polls before each function, since one may do a lot of work for a single instruction of the guest.
func offerWASI(ctx context.Context, r wazero.Runtime) error {
	watch := experimental.FunctionListenerFactoryFunc(func(function api.FunctionDefinition) experimental.FunctionListener {
		spoils := !statelessWASI[function.Name()]
		return experimental.FunctionListenerFunc(func(ctx context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64, _ experimental.StackIterator) {
			c := callOf(ctx)
			c.machine.spoiled = c.machine.spoiled || spoils
			c.poll()
		})
	})
	_, err := wasi_snapshot_preview1.Instantiate(experimental.WithFunctionListenerFactory(ctx, watch), r)
	return err
}

// wasiConfig offers real clocks and randomness, and no environment, folders or sockets. A command's one argument is its name.
func (m *machine) wasiConfig() wazero.ModuleConfig {
	system := wasiSystem{m}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().
		WithSysWalltime().WithSysNanotime().WithNanosleep(system.sleep).WithRandSource(system).
		WithStdin(standardIO{system}).WithStdout(standardIO{system}).WithStderr(system)
	if isCommand(m.program.outline.Exports) {
		return config.WithArgs(m.program.source.Name)
	}
	return config
}

// wasiSystem serves a machine's WASI within the limits of its current call.
type wasiSystem struct{ machine *machine }

// Read gives randomness, a little at a time.
func (w wasiSystem) Read(buf []byte) (int, error) {
	w.machine.call.poll()
	return rand.Read(buf[:min(len(buf), mebibyte)])
}

// Write takes the guest's standard output and error.
func (w wasiSystem) Write(text []byte) (int, error) {
	c := w.machine.call
	c.stderr.write(text)
	c.checkPrinted(c.stderr.total, "the log")
	return len(text), nil
}

// sleep counts as compute time, or a plugin could hang the run with it.
func (w wasiSystem) sleep(nanoseconds int64) {
	c := w.machine.call
	for left := time.Duration(nanoseconds); left > 0; left -= shortCall / 4 {
		time.Sleep(min(left, shortCall/4))
		c.spent += min(left, shortCall/4)
		c.resume()
		c.poll()
	}
}
