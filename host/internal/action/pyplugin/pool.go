package pyplugin

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

const (
	// manyHelpers is more than any number of forks that a controller has the memory for.
	manyHelpers = 1024
	// growAfter is how long a call waits for a busy helper before it starts another. Most calls take less, and a
	// start costs half a second and some 50 MB.
	growAfter = 100 * time.Millisecond
)

var errClosed = errors.New("the run has been stopped")

// pool holds the helpers of one role. Each serves one caller at a time, so that its end fails only that one.
type pool struct {
	plugins *Plugins
	role    role
	idle    chan *process
	// places has an entry for each helper, and starting for each that is on its way up.
	places, starting chan struct{}
	closed           chan struct{}

	mu sync.Mutex
	// all is nil once the pool is closed.
	all map[*process]bool
}

func newPool(p *Plugins, r role, most int) *pool {
	return &pool{
		plugins: p, role: r, idle: make(chan *process, most), all: map[*process]bool{}, closed: make(chan struct{}),
		places: make(chan struct{}, most), starting: make(chan struct{}, min(runtime.NumCPU(), 8)),
	}
}

// take returns a helper that knows all the folders. The caller must give it back.
func (o *pool) take(ctx context.Context) (*process, error) {
	o.plugins.mu.Lock()
	setup := o.plugins.setup()
	o.plugins.mu.Unlock()
	var mayStart chan struct{}
	for {
		if len(o.places) == 0 {
			mayStart = o.starting
		}
		select {
		case helper := <-o.idle:
			if !helper.ended() && value.Equal(helper.setup, setup) {
				return helper, nil
			}
			o.discard(helper)
		case <-time.After(growAfter):
			mayStart = o.starting
		case mayStart <- struct{}{}:
			helper, err := o.grow(setup)
			<-o.starting
			if helper != nil || err != nil {
				return helper, err
			}
			mayStart = nil
		case <-o.closed:
			return nil, errClosed
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// grow starts a helper. It returns nil if one has come free meanwhile, or if there is no place for another.
func (o *pool) grow(setup *value.Map) (*process, error) {
	if len(o.idle) > 0 {
		return nil, nil
	}
	select {
	case o.places <- struct{}{}:
	default:
		return nil, nil
	}
	helper, err := o.plugins.start(o.role, setup)
	if err != nil {
		<-o.places
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.all == nil {
		helper.kill()
		return nil, errClosed
	}
	o.all[helper] = true
	return helper, nil
}

// give takes a helper back, even one that has ended.
func (o *pool) give(helper *process) { o.idle <- helper }

func (o *pool) discard(helper *process) {
	helper.stop()
	o.mu.Lock()
	delete(o.all, helper)
	o.mu.Unlock()
	<-o.places
}

func (o *pool) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.all == nil {
		return
	}
	close(o.closed)
	var stopping sync.WaitGroup
	for helper := range o.all {
		stopping.Go(helper.stop)
	}
	stopping.Wait()
	o.all = nil
}

// invoke has a plugin do something in one of the pool's helpers.
func (o *pool) invoke(ctx context.Context, c *call, plugin Plugin, do string, given ...any) (any, error) {
	helper, err := o.take(ctx)
	if err != nil {
		return nil, err
	}
	defer o.give(helper)
	killed := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		helper.kill()
		close(killed)
	})
	c.Plugins, c.process = o.plugins, helper
	result, err := c.invoke(plugin, do, given...)
	// The next caller must not get a helper that is about to be killed.
	if !cancel() {
		<-killed
	}
	return result, err
}
