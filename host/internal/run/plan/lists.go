package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// list is one of a report's lists of steps.
type list int

const (
	packages list = iota + 1
	services
	accounts
	other
	handlers
	ran
	notPredicted
	failures
)

// listing is what one task on one host adds to a list.
type listing struct {
	list   list
	detail string
	files  []string
	// uncertain says that it does not count as a change.
	uncertain bool
}

// lists gathers listings. Those that say the same of one task share an entry.
type lists struct {
	entries []*listed
	byKey   map[listedKey]*listed
}

type listedKey struct {
	list                list
	place, task, detail string
	uncertain           bool
}

type listed struct {
	listedKey
	hosts, files map[string]bool
}

func (l *lists) add(entry listing, source *playbook.Task, title, host string) {
	key := listedKey{entry.list, source.Pos.FileAndLine(), title, entry.detail, entry.uncertain}
	if entry.list == handlers && entry.uncertain {
		key.detail = maybeNotified
	}
	if l.byKey[key] == nil {
		if l.byKey == nil {
			l.byKey = map[listedKey]*listed{}
		}
		l.byKey[key] = &listed{key, map[string]bool{}, map[string]bool{}}
		l.entries = append(l.entries, l.byKey[key])
	}
	l.byKey[key].hosts[host] = true
	for _, file := range entry.files {
		l.byKey[key].files[file] = true
	}
}

// inOrder returns the entries as their tasks first came, and those of one task whichever host ended first.
func (l *lists) inOrder() []*listed {
	first := map[string]int{}
	for i, entry := range slices.Backward(l.entries) {
		first[entry.place] = i
	}
	return slices.SortedStableFunc(slices.Values(l.entries), func(a, b *listed) int {
		return cmp.Or(first[a.place]-first[b.place], cmp.Compare(a.task, b.task), cmp.Compare(a.detail, b.detail))
	})
}

// sorted returns a set's members, and never nil.
func sorted[V any](set map[string]V) []string {
	names := slices.AppendSeq([]string{}, maps.Keys(set))
	slices.Sort(names)
	return names
}
