package conn

import (
	"sync"
	"sync/atomic"
	"time"
)

// This file has what a task must know to ask a target something before its time.

// changeCounts has an *atomic.Uint64 for each address. It belongs to the process, as the turns at a file do.
var changeCounts sync.Map

func (t *Target) changeCount() *atomic.Uint64 {
	count, ok := changeCounts.Load(t.Address())
	if !ok {
		count, _ = changeCounts.LoadOrStore(t.Address(), new(atomic.Uint64))
	}
	return count.(*atomic.Uint64)
}

// Changes counts the batches to the target's address that have ended and may have changed something, whichever host sent them.
func (t *Target) Changes() uint64 { return t.changeCount().Load() }

// Distance returns the shortest time in which an agent at this address has answered, or 0 if none has. It is 0 for
// the controller.
func (t *Target) Distance() time.Duration { return time.Duration(t.slot.distance.Load()) }

func (s *slot) noteAnswerTime(took time.Duration) {
	// Of two tasks that race here the slower may win, which the next answer mends.
	if known := s.distance.Load(); known == 0 || int64(took) < known {
		s.distance.Store(int64(took))
	}
}

// SameAs reports whether both targets carry out operations in the same place, as the same user.
func (t *Target) SameAs(other *Target) bool {
	return t.slot == other.slot && t.launch == other.launch && t.dir == other.dir
}
