package modcall

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"
)

// gate lets only so many calls start at once, however many forks there are. Hundreds of short calls would only queue
// for the processors, each with a plugin's memory and with its login's clock running. A call that lasts gives up its
// place, so all forks still work side by side where that helps.
type gate struct {
	places chan struct{}
	// A call keeps its place for brief, or while the machine is busy for up to longest.
	brief, longest time.Duration
	busy           func() bool
}

func newGate() *gate {
	return &gate{places: make(chan struct{}, 50), brief: 100 * time.Millisecond, longest: 5 * time.Second, busy: machineIsBusy}
}

// enter waits for a place. The caller must leave.
func (g *gate) enter(ctx context.Context) (leave func(), err error) {
	select {
	case g.places <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	entered, left := time.Now(), make(chan struct{})
	release := sync.OnceFunc(func() {
		close(left)
		<-g.places
	})
	watch := time.AfterFunc(g.brief, func() {
		for time.Since(entered) < g.longest && (len(g.places) < cap(g.places) || g.busy()) {
			select {
			case <-left:
				return
			case <-time.After(g.brief):
			}
		}
		release()
	})
	return func() {
		watch.Stop()
		release()
	}, nil
}

// machineIsBusy reports whether threads are queueing for the processors at this moment, where the system tells.
func machineIsBusy() bool {
	load, _ := os.ReadFile("/proc/loadavg")
	var average float64
	var runnable int
	_, _ = fmt.Sscanf(string(load), "%f %f %f %d/", &average, &average, &average, &runnable)
	return runnable > 2*runtime.NumCPU()
}
