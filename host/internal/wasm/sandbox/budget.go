package sandbox

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// freeGrowth is how far an instance may grow without waiting, so that ordinary calls never queue behind large ones.
	freeGrowth = 2 * mebibyte
	// defaultPatience is how long the queue may stand still. The call that has the room may be waiting on its target
	// for something that only a queued call would do, as with wait_for, and the engine cannot see that.
	defaultPatience = 30 * time.Second
)

// defaultBudget is a quarter of the memory of the machine or its cgroup, since the engine holds copies of what
// instances work on, besides the inventory and the facts.
func defaultBudget() int {
	total := uint64(math.MaxInt)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil {
			total = min(total, limit)
		}
	}
	return int(total / 4)
}

// budget bounds how much all instances together have grown beyond their snapshots.
//
// Instances grow while they hold memory, so all of them could end up waiting for each other. Therefore the oldest
// waiter may overdraw the budget if nobody else does. It does not wait while the budget is exceeded, and so comes to its end.
type budget struct {
	limit    func() int
	patience time.Duration
	families atomic.Uint64

	mu   sync.Mutex
	used int
	// queue holds the waiters, the oldest family first.
	queue []*waiter
	// overdrawn holds the families that may exceed the limit.
	overdrawn map[*family]bool
	// moved is when the queue last formed, or let a waiter go.
	moved time.Time
}

func newBudget(limit int) *budget {
	b := &budget{limit: func() int { return limit }, patience: defaultPatience, overdrawn: map[*family]bool{}}
	if limit == 0 {
		b.limit = sync.OnceValue(defaultBudget)
	}
	return b
}

// family is an instance and those that were started to serve its calls, as by a hand-over. The first cannot end
// before the others, so they overdraw together.
type family struct {
	age  uint64
	used int
}

type familyKey struct{}

// account is what one instance has taken from the budget.
type account struct {
	budget *budget
	family *family
	// waits is false for an instance that is only counted.
	waits bool
	used  int
}

type waiter struct {
	account *account
	bytes   int
	granted chan struct{}
}

func (b *budget) open(ctx context.Context, waits bool) *account {
	f, found := ctx.Value(familyKey{}).(*family)
	if !found {
		f = &family{age: b.families.Add(1)}
	}
	return &account{budget: b, family: f, waits: waits}
}

// take returns once the instance may grow by so many bytes. While it waits it calls poll, which may panic to end that.
func (a *account) take(bytes int, poll func()) {
	b := a.budget
	w := &waiter{a, bytes, make(chan struct{})}
	if !b.enqueue(w) {
		return
	}
	defer b.leave(w)
	ticker := time.NewTicker(shortCall)
	defer ticker.Stop()
	for {
		select {
		case <-w.granted:
			return
		case <-ticker.C:
			poll()
			b.mu.Lock()
			b.admit()
			b.mu.Unlock()
		}
	}
}

// enqueue reports whether w has to wait.
func (b *budget) enqueue(w *waiter) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := w.account
	if !a.waits || a.used+w.bytes <= freeGrowth || b.overdrawn[a.family] {
		b.grant(w)
		return false
	}
	if len(b.queue) == 0 {
		b.moved = time.Now()
	}
	place, _ := slices.BinarySearchFunc(b.queue, a.family.age, func(other *waiter, age uint64) int {
		return cmp.Compare(other.account.family.age, age)
	})
	b.queue = slices.Insert(b.queue, place, w)
	b.admit()
	return slices.Contains(b.queue, w)
}

func (b *budget) leave(w *waiter) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = slices.DeleteFunc(b.queue, func(other *waiter) bool { return other == w })
	b.admit()
}

// admit lets waiters go, in order, for as long as there is room or an overdraft to be had.
func (b *budget) admit() {
	for len(b.queue) > 0 {
		w := b.queue[0]
		if f := w.account.family; b.used+w.bytes > b.limit() && !b.overdrawn[f] {
			if len(b.overdrawn) > 0 && time.Since(b.moved) < b.patience {
				return
			}
			b.overdrawn[f] = true
		}
		b.queue, b.moved = b.queue[1:], time.Now()
		b.grant(w)
	}
}

func (b *budget) grant(w *waiter) {
	b.used += w.bytes
	w.account.used += w.bytes
	w.account.family.used += w.bytes
	close(w.granted)
}

// close gives back all that the instance took.
func (a *account) close() {
	if a.used == 0 {
		return
	}
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= a.used
	a.family.used -= a.used
	a.used = 0
	if a.family.used == 0 {
		delete(b.overdrawn, a.family)
	}
	if len(b.overdrawn) > 0 && b.used <= b.limit() {
		clear(b.overdrawn)
	}
	b.admit()
}
