package filters

import (
	"cmp"
	"math/bits"
	"slices"
)

// intSet places integers in a hash table as CPython's set does, so that it lists them in the same order.
type intSet struct {
	slots []slot
	// used counts members, and filled counts removed ones as well.
	used, filled int
}

type slot struct {
	n             int
	taken, erased bool
}

const smallestTable = 8

// allPlainInts reports whether each item is an integer small enough to be its own hash.
func allPlainInts(items []any) bool {
	const limit = 1<<61 - 1
	return !slices.ContainsFunc(items, func(item any) bool {
		n, ok := item.(int)
		return !ok || n >= limit || n <= -limit
	})
}

func newIntSet(items []any) intSet {
	s := intSet{slots: make([]slot, smallestTable)}
	for _, item := range items {
		s.add(item.(int))
	}
	return s
}

func (s intSet) members() []int {
	members := make([]int, 0, s.used)
	for _, place := range s.slots {
		if place.taken {
			members = append(members, place.n)
		}
	}
	return members
}

// find returns the slot that holds n, or else the one that it would go into.
func (s intSet) find(n int) *slot {
	const neighbours = 9
	perturb, mask := uint(n), uint(len(s.slots)-1)
	if n == -1 {
		perturb-- // -1 is not a valid hash
	}
	var reusable *slot
	for start := perturb & mask; ; start = (start*5 + 1 + perturb) & mask {
		last := start
		if start+neighbours <= mask {
			last += neighbours
		}
		for i := start; i <= last; i++ {
			switch place := &s.slots[i]; {
			case place.erased:
				reusable = place
			case !place.taken:
				return cmp.Or(reusable, place)
			case place.n == n:
				return place
			}
		}
		perturb >>= 5
	}
}

func (s *intSet) add(n int) {
	place := s.find(n)
	if place.taken {
		return
	}
	if s.used++; !place.erased {
		s.filled++
	}
	if *place = (slot{n: n, taken: true}); s.crowdedBy(0) {
		s.grow()
	}
}

func (s *intSet) remove(n int) bool {
	place := s.find(n)
	if !place.taken {
		return false
	}
	*place = slot{erased: true}
	s.used--
	return true
}

func (s intSet) crowdedBy(more int) bool { return (s.filled+more)*5 >= (len(s.slots)-1)*3 }

func (s *intSet) grow() {
	if s.used > 50_000 {
		s.resize(s.used * 2)
	} else {
		s.resize(s.used * 4)
	}
}

func (s *intSet) resize(above int) {
	members := s.members()
	s.slots, s.filled = make([]slot, max(1<<bits.Len(uint(above)), smallestTable)), s.used
	for _, n := range members {
		*s.find(n) = slot{n: n, taken: true}
	}
}

func (s intSet) union(other intSet) intSet { return s.copied().merged(other) }

func (s intSet) copied() intSet { return newIntSet(nil).merged(s) }

func (s intSet) merged(other intSet) intSet {
	if s.crowdedBy(other.used) {
		s.resize((s.used + other.used) * 2)
	}
	if s.used == 0 && len(s.slots) == len(other.slots) {
		return intSet{slices.Clone(other.slots), other.used, other.filled}
	}
	for _, n := range other.members() {
		s.add(n)
	}
	return s
}

// filtered returns the members whose presence in other is as wanted.
func (s intSet) filtered(other intSet, wanted bool) intSet {
	result := newIntSet(nil)
	for _, n := range s.members() {
		if other.find(n).taken == wanted {
			result.add(n)
		}
	}
	return result
}

func (s intSet) intersect(other intSet) intSet {
	if other.used > s.used {
		return s.filtered(other, true)
	}
	return other.filtered(s, true)
}

func (s intSet) difference(other intSet) intSet {
	if s.used/4 <= other.used {
		return s.filtered(other, false)
	}
	result := s.copied()
	for _, n := range other.members() {
		result.remove(n)
	}
	return result
}

func (s intSet) symmetric(other intSet) intSet {
	result := other.copied()
	for _, n := range s.members() {
		if !result.remove(n) {
			result.add(n)
		}
	}
	return result
}
