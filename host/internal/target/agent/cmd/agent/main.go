// Command agent serves the engine's operations on a target, over its standard input and output.
//
//	agent serve MARK DIR    started in its private folder; greets after MARK, and works in DIR
//	agent job               supervises the async command that its standard input describes
//
// The runtime's naming of its memory, and its watch on the processor quota, cost a short-lived process a few percent.
// Devices' certificates often have negative serial numbers, which OpenSSL accepts.
//
//go:debug x509negativeserial=1
//go:debug decoratemappings=0
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/playwarden/playwarden/host/internal/target/agent/forkserver"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
	"github.com/playwarden/playwarden/host/internal/target/agent/startup"
)

func main() {
	// Signals are caught, not ignored, because the programs that the agent starts would inherit the ignoring.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := errors.New("this program is started by Playwarden, not by hand")
	switch {
	case len(os.Args) == 4 && os.Args[1] == "serve":
		err = serve(ctx, os.Args[2], os.Args[3])
	case len(os.Args) == 2 && os.Args[1] == "job":
		err = ops.Supervise(ctx, os.Stdin)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "playwarden agent:", err)
		os.Exit(1)
	}
}

func serve(ctx context.Context, mark, dir string) error {
	home, err := syscall.Getwd()
	if err != nil {
		return err
	}
	self := "/proc/self/exe" // It outlasts the removal of the agent's file.
	if _, err := os.Stat(self); err != nil {
		self = filepath.Join(home, filepath.Base(os.Args[0]))
	}
	program, err := os.Open(self)
	if err != nil {
		return err
	}
	greeting, err := protocol.Greeting(program)
	program.Close()
	if err != nil {
		return err
	}
	enter(dir, os.Getenv("HOME"), os.TempDir(), "/")
	if _, err := fmt.Printf("%s %s\n", mark, greeting); err != nil {
		return err
	}
	go ops.Sweep(home)
	ledger := ops.NewLedger(home)
	defer ledger.Close()
	pythons := &forkserver.Pool{}
	defer pythons.Dismiss()
	line := newLine()
	return protocol.Serve(ctx, line, line, ops.Machine{
		Scratch:    func() (string, error) { return home, ops.PrivateFolder(home) },
		Supervisor: []string{self, "job"},
		Startup:    &startup.Watch{Folders: []string{home, dir}},
		Ledger:     ledger,
		Pythons:    pythons,
	})
}

// enter moves to the first folder that is open to this user, and hides the detour through the private one.
func enter(dirs ...string) {
	const readAndEnter = 5
	for _, dir := range dirs {
		if syscall.Access(dir, readAndEnter) == nil && os.Chdir(dir) == nil {
			os.Setenv("PWD", dir)
			break
		}
	}
	os.Unsetenv("OLDPWD")
}
