package scheduler

import (
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// roster gives templates the lists of a play's hosts. A list is made when it is asked for, and kept until a host leaves.
type roster struct {
	all []*member

	mu    sync.Mutex
	batch []*member
	gone  map[*member]bool
	lists [3]*value.List
}

// All implements vars.Roster.
func (r *roster) All() *value.List { return r.list(0) }

// Active implements vars.Roster.
func (r *roster) Active() *value.List { return r.list(1) }

// Batch implements vars.Roster.
func (r *roster) Batch() *value.List { return r.list(2) }

func (r *roster) list(which int) *value.List {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lists[which] == nil {
		names := value.NewList()
		for _, m := range [...][]*member{r.all, r.all, r.batch}[which] {
			if which == 0 || !r.gone[m] {
				names.Append(m.host.Name)
			}
		}
		r.lists[which] = names
	}
	return r.lists[which]
}

func (r *roster) startBatch(members []*member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.gone == nil {
		r.gone = map[*member]bool{}
		for _, m := range r.all {
			if m.out() {
				r.gone[m] = true
			}
		}
		r.lists[1] = nil
	}
	r.batch, r.lists[2] = members, nil
}

func (r *roster) setGone(m *member, gone bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gone[m] = gone
	r.lists[1], r.lists[2] = nil, nil
}
