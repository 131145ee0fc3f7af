package modcall

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// leastHeavy is the size of a reply on which a module needs several times as much memory, and a processor for a while.
const leastHeavy = 1 << 20

// heavyPlaces lets only as many modules work on a large reply as there are processors. More would finish no sooner, and
// would all have their memory at once. It is shared by all runs in the process, as the processors are.
var heavyPlaces = make(chan struct{}, runtime.GOMAXPROCS(0))

// heavyWork is a call's place there. It is held while the module computes, and only briefly while that waits for its
// target, so no module waits for another's.
type heavyWork struct {
	// leave is nil until the call has had a place.
	leave func()
}

// begin waits for a place. A call that has had one has its memory already, and others may be waiting for that.
func (w *heavyWork) begin(ctx context.Context) error {
	if w.leave != nil {
		return nil
	}
	select {
	case heavyPlaces <- struct{}{}:
		w.leave = sync.OnceFunc(func() { <-heavyPlaces })
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *heavyWork) end() {
	if w.leave != nil {
		w.leave()
	}
}

// endSoon is for a module that writes back what it has made. It has all its memory until that is done.
func (w *heavyWork) endSoon() {
	if w.leave != nil {
		time.AfterFunc(time.Second, w.leave)
	}
}
