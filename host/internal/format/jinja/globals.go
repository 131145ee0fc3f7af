package jinja

import (
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// globals are the names that every template knows. A variable of the same name hides one.
var globals = map[string]any{
	"omit":      value.Omit,
	"range":     function("range", "start stop? step?", newSpan),
	"dict":      function("dict", "**", func(a *params) any { return update(value.NewMap(0), a) }),
	"namespace": function("namespace", "**", func(a *params) any { return &namespace{attrs: update(value.NewMap(0), a)} }),
	"cycler":    function("cycler", "*", newCycler),
	"joiner":    function("joiner", "sep?", newJoiner),
	"now":       function("now", "utc? fmt?", now),
	"undef": function("undef", "hint?", func(a *params) any {
		if !value.Truth(a.values[0]) {
			return undefined("a variable that must be given a value still has undef()")
		}
		return undefined("%s", value.Str(a.values[0]))
	}),
	"lipsum": function("lipsum", "**", func(a *params) any { return a.fail("it is not supported") }),
	"lookup": lookupFunction("lookup"),
	"query":  lookupFunction("query"),
	"q":      lookupFunction("q"),
}

func function(name, signature string, do func(*params) any) *boundMethod {
	return &boundMethod{name: name, signature: signature, do: do}
}

// lookupFunction is lookup, query or q.
type lookupFunction string

func isLookup(name string) bool { return name == "lookup" || name == "query" || name == "q" }

func (lookupFunction) TypeName() string { return "function" }
func (l lookupFunction) String() string { return "<function " + string(l) + ">" }

func (l lookupFunction) call(s *state, c *Call) (any, error) {
	c.Name = string(l)
	v, err := s.host.Lookup(c)
	return s.own(v), err
}

func now(a *params) any {
	t := time.Now().Truncate(time.Microsecond)
	if value.Truth(a.values[0]) {
		t = t.UTC()
	}
	moment := value.Time{Time: inZone(t, time.UTC)}
	if value.Truth(a.values[1]) {
		return value.Strftime(moment, a.text(1, ""))
	}
	return moment
}

// span is Python's range.
type span struct{ start, stop, step int }

func newSpan(a *params) any {
	s := span{a.int(0, 0), a.int(1, 0), a.int(2, 1)}
	if a.values[0] == nil || a.given(1) && a.values[1] == nil {
		return a.fail("it needs whole numbers, not None")
	}
	if !a.given(1) {
		s.start, s.stop = 0, s.start
	}
	switch {
	case s.step == 0:
		return a.fail("the step cannot be zero")
	case (float64(s.stop)-float64(s.start))/float64(s.step) > value.MaxItems:
		return &value.Undefined{Broken: longRange(s)}
	}
	return s
}

// longRange is a range with too many items to list. All that works with it is to draw one at random.
type longRange span

func (r longRange) Error() string {
	return fmt.Sprintf("%s has more than %d items", span(r), value.MaxItems)
}

// drawFromLongRange returns a filter's arguments. For random on a longRange, they are those that draw the same number.
func drawFromLongRange(c *Call) []any {
	if missing, ok := c.Args[0].(*value.Undefined); ok && fqcn.Short(c.Name) == "random" {
		if r, ok := errors.AsType[longRange](missing); ok {
			return []any{r.stop, r.start, r.step}
		}
	}
	return c.Args
}

func (s span) TypeName() string { return "range" }

func (s span) String() string {
	if s.step == 1 {
		return fmt.Sprintf("range(%d, %d)", s.start, s.stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", s.start, s.stop, s.step)
}

func (s span) Len() int {
	switch {
	case s.step > 0 && s.start < s.stop:
		return int(uint(s.stop-s.start-1)/uint(s.step)) + 1
	case s.step < 0 && s.start > s.stop:
		return int(uint(s.start-s.stop-1)/uint(-s.step)) + 1
	}
	return 0
}

func (s span) at(i int) int { return s.start + i*s.step }

func (s span) Items() []any {
	items := make([]any, s.Len())
	for i := range items {
		items[i] = s.at(i)
	}
	return items
}

func (s span) attribute(name string) (any, bool) {
	if v, ok := value.MapOf("start", s.start, "stop", s.stop, "step", s.step).Get(name); ok {
		return v, true
	}
	return tupleMethods.bind(s.Items(), name)
}

// namespace holds attributes that a template can set from inside a loop.
type namespace struct {
	attrs *value.Map
	// printing stops String where a namespace holds itself.
	printing bool
}

func (n *namespace) TypeName() string                  { return "Namespace" }
func (n *namespace) attribute(name string) (any, bool) { return n.attrs.Get(name) }

func (n *namespace) String() string {
	if n.printing {
		return "<Namespace {...}>"
	}
	n.printing = true
	defer func() { n.printing = false }()
	return "<Namespace " + value.Repr(n.attrs) + ">"
}

type cycler struct {
	items []any
	pos   int
}

func newCycler(a *params) any {
	if len(a.Args) == 0 {
		return a.fail("there is nothing to cycle through")
	}
	return &cycler{items: a.Args}
}

func (c *cycler) TypeName() string { return "Cycler" }
func (c *cycler) String() string   { return "<Cycler>" }

func (c *cycler) attribute(name string) (any, bool) {
	if name == "current" {
		return c.items[c.pos], true
	}
	return cyclerMethods.bind(c, name)
}

var cyclerMethods = methods[*cycler]{
	"next": {"", func(c *cycler, _ *params) any {
		item := c.items[c.pos]
		c.pos = (c.pos + 1) % len(c.items)
		return item
	}},
	"reset": {"", func(c *cycler, _ *params) any {
		c.pos = 0
		return nil
	}},
}

// newJoiner returns a function that gives nothing at first, and the separator from then on.
func newJoiner(a *params) any {
	separator, used := a.any(0, ", "), false
	return function("joiner", "", func(*params) any {
		if used {
			return separator
		}
		used = true
		return ""
	})
}
