package filters_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/filters"
)

// Every filter and test is called with every mix of these, as subject and as up to two arguments.
const oddValues = `
odd: [null, true, -1, 0, 3, 9223372036854775807, 1.5, .nan, "", "a b", "10.0.0.1/30", "é\xff[", [], [[2, a], [1, b]], [{a: [1]}], {a: [1]}, 2024-02-03]
holes: [[1, "{{ nope }}"], {a: "{{ nope }}"}, [{a: "{{ nope }}"}]]
`

func TestOddArguments(t *testing.T) {
	library, tr := filters.New(filters.Options{}), newTemplar(t, filters.Options{}, oddValues)
	all, err := tr.Eval("[odd, holes]", diag.Pos{})
	if err != nil {
		t.Fatal(err)
	}
	halves, _ := value.Seq(all)
	values := slices.Concat(halves[0].(*value.List).Items, halves[1].(*value.List).Items)
	before := value.Repr(all)
	try := func(name string, f jinja.Func) {
		for _, args := range mixes(values) {
			call(t, f, &jinja.Call{Name: name, Args: args, Runtime: plainRuntime{library}})
		}
		if after := value.Repr(all); after != before {
			t.Fatalf("%s changed its arguments to %s", name, after)
		}
	}
	for _, name := range library.FilterNames() {
		if f, _ := library.Filter(name); !strings.HasPrefix(name, "ansible.") && name != "password_hash" && name != "vault" {
			try(name, f)
		}
	}
	for _, name := range library.TestNames() {
		f, _ := library.Test(name)
		try(name, f)
	}
}

func mixes(values []any) (all [][]any) {
	for _, subject := range values {
		all = append(all, []any{subject})
		for _, first := range values {
			all = append(all, []any{subject, first})
			for _, second := range values {
				all = append(all, []any{subject, first, second})
			}
		}
	}
	return all
}

// call fails the test on a panic, and on a result in which an undefined value was printed.
func call(t *testing.T, f jinja.Func, c *jinja.Call) {
	defer func() {
		if problem := recover(); problem != nil {
			t.Fatalf("%s%s: %v", c.Name, value.Repr(value.Tuple(c.Args)), problem)
		}
	}()
	result, err := f.Do(c)
	if text, ok := result.(string); ok && err == nil && strings.Contains(strings.ToLower(text), "nope") {
		t.Fatalf("%s%s gave %q", c.Name, value.Repr(value.Tuple(c.Args)), text)
	}
}

// plainRuntime knows dictionaries' entries and nothing else.
type plainRuntime struct{ library jinja.Library }

var errUnknown = errors.New("unknown name")

func (plainRuntime) Filter(string, []any, *value.Map) (any, error) { return nil, errUnknown }
func (plainRuntime) Test(string, []any, *value.Map) (bool, error)  { return false, errUnknown }
func (r plainRuntime) Attr(v any, name string) any                 { return r.Item(v, name) }
func (r plainRuntime) Library() jinja.Library                      { return r.library }

func (plainRuntime) Item(v, key any) any {
	m, _ := value.AsMap(v)
	if item, ok := m.GetKey(key); ok {
		return item
	}
	return &value.Undefined{Reason: "no such item"}
}
