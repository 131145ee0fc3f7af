// Command embed shows Playwarden's engine inside a Go program. It reports drift: the tasks that would change a host.
//
//	go run ./examples/embed -i localhost, examples/embed/motd.yml
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host"
)

func main() {
	inventory := flag.String("i", "hosts", "the inventory")
	apply := flag.Bool("apply", false, "make the changes")
	flag.Parse()

	// Cancelling the context stops the tasks that are running.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := reportDrift(ctx, os.Stdout, *inventory, flag.Args(), *apply)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func reportDrift(ctx context.Context, out io.Writer, inventory string, playbooks []string, apply bool) error {
	// Events come in order, on one goroutine, and name their task by an id.
	tasks := map[int]*abi.Task{}
	onEvent := func(e abi.Event) {
		switch {
		case e.Type == abi.EventTaskStart:
			tasks[e.TaskID] = e.Task
		case e.Type == abi.EventResult && e.Status != abi.StatusOK && e.Status != abi.StatusSkipped:
			fmt.Fprintf(out, "%s: %s: %s\n%s", e.Host, tasks[e.TaskID].Name, e.Status, e.Diff)
		case e.Type == abi.EventRecap:
			for _, h := range e.Recap.Hosts {
				fmt.Fprintf(out, "%s: %d of %d tasks drifted\n", h.Host, h.Changed, h.OK)
			}
		}
	}
	// With no Stdout, the engine prints nothing of the run itself.
	result, err := host.Run(ctx, host.Options{
		Playbooks: playbooks,
		Inventory: []string{inventory},
		Check:     !apply,
		Diff:      true,
		Settings:  map[string]string{"ANSIBLE_FORKS": "100"},
		Stderr:    os.Stderr,
		OnEvent:   onEvent,
	})
	if err == nil && (result.Failed || result.Unreachable) {
		err = errors.New("some hosts failed, or could not be reached")
	}
	return err
}
