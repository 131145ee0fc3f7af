package scheduler

import (
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// roster gives templates the lists of a play's hosts. A list is made when it is asked for, and kept until a host comes
// or leaves.
type roster struct {
	all []*member

	mu    sync.Mutex
	batch []*member
	gone  map[*member]bool
	// added holds the hosts that add_host has made in this batch. As in Ansible, they show among the play's hosts,
	// though they run none of its tasks.
	added                          []string
	allList, activeList, batchList *value.List
}

// All implements vars.Roster.
func (r *roster) All() *value.List {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.allList == nil {
		r.allList = names(r.all, nil, r.added)
	}
	return r.allList
}

// Active implements vars.Roster.
func (r *roster) Active() *value.List {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.activeList == nil {
		r.activeList = names(r.all, r.gone, r.added)
	}
	return r.activeList
}

// Batch implements vars.Roster.
func (r *roster) Batch() *value.List {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.batchList == nil {
		r.batchList = names(r.batch, r.gone, nil)
	}
	return r.batchList
}

func names(members []*member, gone map[*member]bool, more []string) *value.List {
	list := value.NewList()
	for _, m := range members {
		if !gone[m] {
			list.Append(m.host.Name)
		}
	}
	for _, name := range more {
		list.Append(name)
	}
	return list
}

func (r *roster) startBatch(members []*member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.gone == nil {
		r.gone, r.activeList = map[*member]bool{}, nil
		for _, m := range r.all {
			if m.out() {
				r.gone[m] = true
			}
		}
	}
	if r.added != nil {
		r.added, r.allList, r.activeList = nil, nil, nil
	}
	r.batch, r.batchList = members, nil
}

func (r *roster) setGone(m *member, gone bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gone[m] = gone
	r.activeList, r.batchList = nil, nil
}

func (r *roster) add(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.added = append(r.added, name)
	r.allList, r.activeList = nil, nil
}
