package plugin

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// The limits on what a strategy may do besides starting hosts.
const (
	longestNotice = 4 << 10
	longestTimer  = 24 * time.Hour
	// spare is how many more timers may be set at once, and notices sent between two starts, than there are hosts.
	spare = 1000
	// mostIdleAnswers is how often in a row it may set timers and start nothing, while no host is running.
	mostIdleAnswers = 100
)

// Timer is a strategy's wish to be called later.
type Timer struct {
	ID    uint32
	Delay time.Duration
}

// Timers holds a strategy's timers, and stops a strategy that only waits or talks. Its times are those since the batch
// began, so a simulation can use it too.
type Timers struct {
	// Hosts is how many the batch has.
	Hosts int

	// queue is sorted by time. It may still list a timer that has been replaced: due has the one that counts.
	queue []dueTimer
	due   map[uint32]time.Duration
	// These count from the last answer that started or declined a host.
	notices, idleAnswers int
	idleSince            time.Duration
}

type dueTimer struct {
	id uint32
	at time.Duration
}

// SetTimers sets an answer's timers, and counts it against the limits.
// active says that some host is running, or has just moved on. An error follows the words "the strategy".
func (a Answer[Host]) SetTimers(t *Timers, now time.Duration, active bool) error {
	if len(a.Waves)+len(a.Declined) > 0 {
		t.notices, t.idleAnswers = 0, 0
	} else if !active && len(a.Timers) > 0 {
		t.idleAnswers++
	}
	if t.idleAnswers == 0 || t.idleAnswers == 1 && len(a.Timers) > 0 {
		t.idleSince = now
	}
	t.notices += len(a.Notices)
	switch {
	case t.idleAnswers > mostIdleAnswers:
		return fmt.Errorf("was stopped: it set timers %d times in a row, and started nothing", mostIdleAnswers)
	case t.notices > t.Hosts+spare:
		return fmt.Errorf("was stopped: it sent more than %d notices between two starts", t.Hosts+spare)
	case len(a.Timers) > t.Hosts+spare:
		return t.tooMany()
	}
	for _, timer := range a.Timers {
		if now+timer.Delay-t.idleSince > longestTimer {
			return errors.New("was stopped: it would wait for more than a day")
		}
		// A timer that rang at once would keep the engine spinning.
		t.set(timer.ID, now+max(timer.Delay, time.Millisecond))
	}
	if len(t.due) > t.Hosts+spare {
		return t.tooMany()
	}
	return nil
}

func (t *Timers) tooMany() error {
	return fmt.Errorf("was stopped: it set more than %d timers at once", t.Hosts+spare)
}

func (t *Timers) set(id uint32, at time.Duration) {
	if t.due == nil {
		t.due = map[uint32]time.Duration{}
	}
	t.due[id] = at
	if len(t.queue) > 2*len(t.due)+spare {
		t.queue = slices.DeleteFunc(t.queue, t.replaced)
	}
	// Timers that are due together ring in the order in which they were set.
	place, _ := slices.BinarySearchFunc(t.queue, at, func(other dueTimer, at time.Duration) int {
		if other.at > at {
			return 1
		}
		return -1
	})
	t.queue = slices.Insert(t.queue, place, dueTimer{id, at})
}

func (t *Timers) replaced(timer dueTimer) bool {
	at, set := t.due[timer.id]
	return !set || at != timer.at
}

// Next returns when the next timer is due, if any is set.
func (t *Timers) Next() (at time.Duration, set bool) {
	for len(t.queue) > 0 && t.replaced(t.queue[0]) {
		t.queue = t.queue[1:]
	}
	if len(t.queue) == 0 {
		return 0, false
	}
	return t.queue[0].at, true
}

// Ring takes out the timers that are due, and returns their ids.
func (t *Timers) Ring(now time.Duration) []uint32 {
	var ids []uint32
	for at, set := t.Next(); set && at <= now; at, set = t.Next() {
		ids = append(ids, t.queue[0].id)
		delete(t.due, t.queue[0].id)
	}
	return ids
}
