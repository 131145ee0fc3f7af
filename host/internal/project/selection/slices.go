package selection

import (
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// slice is one of several runs that share a playbook's hosts.
type slice struct {
	// index counts from 0. owners has the index for each host that was dealt.
	index  int
	owners map[string]int
}

// holds reports whether a host is the slice's. One that nobody was dealt or has added, because a refreshed inventory
// brought it, belongs to the first slice.
func (s *slice) holds(h *inventory.Host) bool { return h.Implicit || s.owners[h.Name] == s.index }

// Deal selects the hosts of all plays, and deals them round-robin in inventory order into count slices. It returns
// those that are not empty, which come first. A play whose patterns only the run can work out counts as one for all hosts.
func (s *Selector) Deal(plays []*playbook.Play, templates func(*playbook.Play) *templar.Templar, count int) ([][]string, error) {
	quiet := *s
	quiet.quiet = true
	wanted := map[*inventory.Host]bool{}
	for _, play := range plays {
		patterns, err := Patterns(play, templates(play))
		if templar.IsUndefined(err) {
			patterns = []string{"all"}
		} else if err != nil {
			return nil, err
		}
		hosts, err := quiet.matching(patterns)
		if err != nil {
			return nil, err
		}
		for _, host := range hosts {
			wanted[host] = true
		}
	}
	dealt, n := [][]string{}, 0
	for _, host := range s.Inventory.Hosts() {
		if !wanted[host] {
			continue
		}
		if n < count {
			dealt = append(dealt, nil)
		}
		dealt[n%count] = append(dealt[n%count], host.Name)
		n++
	}
	return dealt, nil
}

// Keep narrows all later selections to one of the slices that Deal returned, counted from 0.
func (s *Selector) Keep(dealt [][]string, index int) {
	s.slice = &slice{index: index, owners: map[string]int{}}
	for owner, names := range dealt {
		for _, name := range names {
			s.slice.owners[name] = owner
		}
	}
}

// Sliced reports whether Keep was called.
func (s *Selector) Sliced() bool { return s.slice != nil }

// Adopt gives this slice a host that it added, unless the host was dealt to another.
func (s *Selector) Adopt(name string) {
	if s.slice == nil {
		return
	}
	if _, dealt := s.slice.owners[name]; !dealt {
		s.slice.owners[name] = s.slice.index
	}
}
