package jinja

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// jump is break or continue. It travels to its loop as an error.
type jump string

const (
	jumpBreak    jump = "break"
	jumpContinue jump = "continue"
)

func (j jump) Error() string             { return string(j) + " is outside a loop" }
func (j jump) run(*frame, *output) error { return j }

type forStmt struct {
	target          *target
	over, filter    expr
	recursive       bool
	body, otherwise body
}

func (s *forStmt) run(f *frame, out *output) error {
	over, err := s.over.eval(f)
	if err != nil {
		return err
	}
	if !s.recursive {
		return s.iterate(f, over, 0, out)
	}
	v, err := f.capture(func(out *output) error { return s.iterate(f, over, 0, out) })
	if err != nil || out.muted {
		return err
	}
	return out.write(v)
}

func (s *forStmt) iterate(f *frame, over any, depth int, out *output) error {
	source, ok := over.(*value.List)
	if !ok {
		items, err := value.Iterate(over)
		if err != nil {
			return err
		}
		source = &value.List{Items: items}
	}
	l := &loop{stmt: s, outer: f, source: source, depth: depth}
	inner := f.child()
	inner.vars = make([]binding, 0, 4)
	for ; ; l.index++ {
		item, more, err := l.item(l.index)
		switch err = cmp.Or(err, f.round()); {
		case err != nil:
			return err
		case !more && l.index == 0:
			return s.otherwise.run(inner, out)
		case !more:
			return nil
		}
		inner.vars = append(inner.vars[:0], binding{"loop", l})
		if err = s.target.assign(inner, item); err == nil {
			err = s.body.run(inner, out)
		}
		if errors.Is(err, jumpBreak) {
			return nil
		} else if err != nil && !errors.Is(err, jumpContinue) {
			return err
		}
	}
}

// loop is the variable loop. It reads its source no further than it must, because the body may change both the source
// and what the filter depends on.
type loop struct {
	stmt   *forStmt
	outer  *frame
	source *value.List
	// kept holds the items that passed the filter, of the first read ones.
	kept         []any
	read         int
	index, depth int
	// seen is what changed was last called with.
	seen any
}

// item returns the item of round i, if there is one.
func (l *loop) item(i int) (item any, ok bool, err error) {
	items := l.source.Items
	if l.stmt.filter != nil {
		err = l.filterUpTo(i)
		items = l.kept
	}
	if err != nil || i < 0 || i >= len(items) {
		return nil, false, err
	}
	return items[i], true, nil
}

func (l *loop) filterUpTo(i int) error {
	for ; len(l.kept) <= i && l.read < len(l.source.Items); l.read++ {
		item, f := l.source.Items[l.read], l.outer.child()
		if err := cmp.Or(f.round(), l.stmt.target.assign(f, item)); err != nil {
			return err
		}
		keep, err := f.truth(l.stmt.filter)
		if err != nil {
			return err
		}
		if keep {
			l.kept = append(l.kept, item)
		}
	}
	return nil
}

func (l *loop) length() (int, error) {
	if l.stmt.filter == nil {
		return len(l.source.Items), nil
	}
	err := l.filterUpTo(len(l.source.Items))
	return len(l.kept), err
}

func (l *loop) TypeName() string { return "LoopContext" }

func (l *loop) String() string { return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.Len()) }

func (l *loop) Len() int {
	length, _ := l.length() // the loop itself reports what its filter fails on
	return length
}

func (l *loop) attribute(name string) (any, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "first":
		return l.index == 0, true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "last":
		_, more, err := l.item(l.index + 1)
		return Loosely(!more, err), true
	case "previtem":
		return l.neighbour(-1, "there is no previous item"), true
	case "nextitem":
		return l.neighbour(1, "there is no next item"), true
	case "length":
		return Loosely(l.length()), true
	case "revindex":
		n, err := l.length()
		return Loosely(n-l.index, err), true
	case "revindex0":
		n, err := l.length()
		return Loosely(n-l.index-1, err), true
	}
	return loopMethods.bind(l, name)
}

func (l *loop) neighbour(offset int, otherwise string) any {
	item, ok, err := l.item(l.index + offset)
	if !ok {
		item = &value.Undefined{Reason: otherwise}
	}
	return Loosely(item, err)
}

// call runs a recursive loop's body over other items.
func (l *loop) call(s *state, c *Call) (any, error) {
	if !l.stmt.recursive {
		return nil, errors.New(`loop can be called only in a loop that is marked "recursive"`)
	}
	c.Name = "loop"
	args, err := c.Bind([]string{"iterable"})
	if err != nil {
		return nil, err
	}
	return s.capture(func(out *output) error { return l.stmt.iterate(l.outer, args[0], l.depth+1, out) })
}

var loopMethods = methods[*loop]{
	"cycle": {"*", func(l *loop, a *params) any {
		if len(a.Args) == 0 {
			return a.fail("there is nothing to cycle through")
		}
		return a.Args[l.index%len(a.Args)]
	}},
	"changed": {"*", func(l *loop, a *params) any {
		before := l.seen
		l.seen = value.Tuple(a.Args)
		return !value.Equal(before, l.seen)
	}},
}
