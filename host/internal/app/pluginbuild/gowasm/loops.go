package gowasm

// scope is the whole function, or a loop in it: a range of segments, whose first is the target of backward jumps.
//
// WebAssembly can enter a loop only at its head. To reach a segment further in, code sets the program counter and goes
// to the head, where the scope's dispatcher sends it on.
type scope struct {
	first, last int
	parent      *scope
	// inner holds the loops directly inside, by their first segment.
	inner map[int]*scope
	// entered holds the segments that are reached from outside.
	entered map[int]bool
	// labelled holds the segments, and the first segments of inner loops, that a forward branch goes to.
	labelled map[int]bool
}

func newScope(first, last int, parent *scope) *scope {
	return &scope{first, last, parent, map[int]*scope{}, map[int]bool{}, map[int]bool{}}
}

func (s *scope) has(index int) bool { return index >= s.first && index <= s.last }

// dispatches reports whether the scope is entered anywhere but at its first segment.
func (s *scope) dispatches() bool {
	return len(s.entered) > 1 || len(s.entered) == 1 && !s.entered[s.first]
}

// part returns the first segment of the part of the scope that holds a segment, and that part if it is a loop.
func (s *scope) part(index int, innermost []*scope) (int, *scope) {
	for loop := innermost[index]; loop != s; loop = loop.parent {
		if loop.parent == s {
			return loop.first, loop
		}
	}
	return index, nil
}

// nest returns the function's scope, and the innermost scope of each segment.
func (b *body) nest() (whole *scope, innermost []*scope) {
	ends := b.loopEnds()
	whole = newScope(0, len(b.segments)-1, nil)
	current := whole
	for index := range b.segments {
		for !current.has(index) {
			current = current.parent
		}
		if last, ok := ends[index]; ok {
			current.inner[index] = newScope(index, last, current)
			current = current.inner[index]
		}
		innermost = append(innermost, current)
	}
	for index, s := range b.segments {
		if s.resumed {
			whole.entered[index] = true
			route(whole, index, innermost)
		}
		for _, i := range s.code {
			if to := int(i.Arg); (i.Op == opJump || i.Op == opJumpIf) && to > index {
				route(around(innermost[index], to), to, innermost)
			}
		}
	}
	return whole, innermost
}

// loopEnds maps the first segment of each loop to its last. A loop that holds the start of another is stretched over
// all of it, so that they nest.
func (b *body) loopEnds() map[int]int {
	ends := map[int]int{}
	for index, s := range b.segments {
		for _, i := range s.code {
			if to := int(i.Arg); (i.Op == opJump || i.Op == opJumpIf) && to <= index {
				ends[to] = index
			}
		}
	}
	for first := len(b.segments) - 1; first >= 0; first-- {
		if _, ok := ends[first]; ok {
			for inside := first + 1; inside <= ends[first]; inside++ {
				ends[first] = max(ends[first], ends[inside])
			}
		}
	}
	return ends
}

// around returns the scope nearest to s that holds a segment.
func around(s *scope, index int) *scope {
	for !s.has(index) {
		s = s.parent
	}
	return s
}

// route records the way from a place in s, forwards, to a segment.
func route(s *scope, to int, innermost []*scope) {
	for s != nil {
		first, loop := s.part(to, innermost)
		if s.labelled[first] = true; loop != nil {
			loop.entered[to] = true
		}
		s = loop
	}
}
