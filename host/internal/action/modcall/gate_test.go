package modcall

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAFullGateOpensWhenACallEndsOrLasts(t *testing.T) {
	usual := newGate()
	for _, c := range []struct {
		name       string
		busy       bool
		call, want time.Duration
	}{
		{"short calls", false, time.Millisecond, time.Millisecond},
		{"long calls", false, time.Hour, usual.brief},
		{"calls that a busy machine slows", true, time.Second, time.Second},
		{"long calls on a busy machine", true, time.Hour, usual.longest},
	} {
		synctest.Test(t, func(t *testing.T) {
			g, start := newGate(), time.Now()
			g.busy = func() bool { return c.busy }
			for range cap(g.places) + 1 {
				leave, err := g.enter(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				time.AfterFunc(c.call, leave)
			}
			if waited := time.Since(start); waited != c.want {
				t.Errorf("behind %s, one more waited %v, want %v", c.name, waited, c.want)
			}
			if time.Sleep(2 * c.call); len(g.places) > 0 {
				t.Errorf("after %s, %d places are still taken", c.name, len(g.places))
			}
		})
	}
}
