package filters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// maxSize limits the items or characters that one call may make out of a number, so that a slip is an error and
// not the end of the machine's memory.
const maxSize = value.MaxItems

// args reads a call's arguments by their place. A reader that fails returns a zero value and keeps its error,
// and the first such error replaces whatever the function returns.
type args struct {
	*jinja.Call
	names  []string
	values []any
	// rest holds the positional arguments after the subject, for a variadic function.
	rest []any
	err  error
}

// define makes a function of the subject and of the parameters that params names. The last ones have defaults.
func define(do func(*args) (any, error), params string, defaults ...any) jinja.Func {
	s := newSignature(params, defaults)
	return jinja.Func{Do: func(c *jinja.Call) (any, error) { return s.call(do, c, nil) }}
}

// variadic is define for a function that takes any number of positional arguments, and its parameters by name only.
func variadic(do func(*args) (any, error), params string, defaults ...any) jinja.Func {
	s := newSignature(params, defaults)
	return jinja.Func{Do: func(c *jinja.Call) (any, error) {
		named := *c
		named.Args = c.Args[:1]
		return s.call(do, &named, c.Args[1:])
	}}
}

// positional lets the first argument after the subject stand for one of a variadic function's parameters.
func positional(param string, f jinja.Func) jinja.Func {
	return jinja.Func{Do: func(c *jinja.Call) (any, error) {
		if len(c.Args) < 2 {
			return f.Do(c)
		}
		if c.Kwargs.Has(param) {
			return nil, fmt.Errorf("%s got the argument %q twice", c.Name, param)
		}
		named := *c
		named.Args, named.Kwargs = slices.Concat(c.Args[:1], c.Args[2:]), c.Kwargs.Clone()
		named.Kwargs.Set(param, c.Args[1])
		return f.Do(&named)
	}}
}

type signature struct {
	names    []string
	defaults []any
}

func newSignature(params string, defaults []any) signature {
	return signature{append([]string{"its input"}, strings.Fields(params)...), defaults}
}

func (s signature) call(do func(*args) (any, error), c *jinja.Call, rest []any) (any, error) {
	values, err := c.Bind(s.names, s.defaults...)
	if err != nil {
		return nil, err
	}
	a := &args{Call: c, names: s.names, values: values, rest: rest}
	result, err := do(a)
	if err = cmp.Or(a.err, err); err != nil {
		return nil, err
	}
	return result, nil
}

// tolerant lets f be called with names that are not among its params, where Ansible ignores those too.
func (o Options) tolerant(params string, f jinja.Func) jinja.Func {
	names := strings.Fields(params)
	return jinja.Func{Do: func(c *jinja.Call) (any, error) {
		known := *c
		for name := range c.Kwargs.Named() {
			if !slices.Contains(names, name) {
				if !jinja.Guessing(c.Runtime) {
					o.Warn.At(diag.Pos{}, "the filter %s has no argument %q, so it has no effect", c.Name, name)
				}
				known.Kwargs = known.Kwargs.Clone()
				known.Kwargs.Delete(name)
			}
		}
		return f.Do(&known)
	}}
}

// unary makes a function of the subject alone.
func unary[T any](do func(subject any) (T, error)) jinja.Func {
	names := []string{"its input"}
	return jinja.Func{Do: func(c *jinja.Call) (any, error) {
		values, err := c.Bind(names)
		if err != nil {
			return nil, err
		}
		return do(values[0])
	}}
}

// onText makes a function of the subject's printed form.
func onText[T any](do func(string) T) jinja.Func {
	return unary(func(subject any) (T, error) {
		text, err := value.Printed(subject)
		return do(text), err
	})
}

// onString makes a function of a subject that must be a string.
func onString[T any](do func(string) T) jinja.Func {
	return define(func(a *args) (any, error) { return do(a.str(0)), nil }, "")
}

// takingUndefined lets f see undefined arguments.
func takingUndefined(f jinja.Func) jinja.Func {
	f.TakesUndefined = true
	return f
}

// complete fails if one of the values is undefined, or holds something that is.
func complete(values ...any) error {
	for _, v := range values {
		if missing := value.FindUndefined(v); missing != nil {
			return missing
		}
	}
	return nil
}

// defined fails if one of the values is itself undefined.
func defined(values ...any) error {
	for _, v := range values {
		if missing, ok := v.(*value.Undefined); ok {
			return missing
		}
	}
	return nil
}

// itemsOf returns what a loop over v yields, none of which may be undefined. The caller must not change the slice.
func itemsOf(v any) ([]any, error) {
	items, err := value.Iterate(v)
	if err == nil {
		err = defined(items...)
	}
	if err != nil {
		return nil, err
	}
	return items, nil
}

func isMapping(v any) bool {
	switch v.(type) {
	case *value.Map, value.Mapping:
		return true
	}
	return false
}

// sequence returns the items of what Python counts as a sequence, strings aside.
func sequence(v any) ([]any, bool) {
	if iterable, ok := v.(value.Iterable); ok {
		return iterable.Items(), iterable.TypeName() != "Undefined"
	}
	return value.Seq(v)
}

func wrongType(what, wanted string, got any) error {
	if missing, ok := got.(*value.Undefined); ok {
		return missing
	}
	return fmt.Errorf("%s must be %s, not a value of the type %s", what, wanted, value.TypeName(got))
}

func (a *args) note(err error) { a.err = cmp.Or(a.err, err) }

func (a *args) expect(ok bool, i int, wanted string) {
	if !ok {
		a.note(wrongType(a.names[i], wanted, a.values[i]))
	}
}

func (a *args) given(i int) bool { return a.values[i] != nil }

func (a *args) truth(i int) bool { return value.Truth(a.values[i]) }

// text returns any argument as it prints.
func (a *args) text(i int) string {
	text, err := value.Printed(a.values[i])
	a.note(err)
	return text
}

// optionalText is text, except that None is empty.
func (a *args) optionalText(i int) string {
	if !a.given(i) {
		return ""
	}
	return a.text(i)
}

// made returns a text that may have come out too long.
func (a *args) made(text string, err error) string {
	a.note(err)
	return text
}

// str returns an argument that must be a string.
func (a *args) str(i int) string {
	text, ok := value.AsString(a.values[i])
	a.expect(ok, i, "a string")
	return text
}

// choice returns an argument that must be one of these words.
func (a *args) choice(i int, choices ...string) string {
	word := a.text(i)
	if !slices.Contains(choices, word) {
		a.note(fmt.Errorf("%s must be one of %s, not %q", a.names[i], strings.Join(choices, ", "), word))
		return choices[0]
	}
	return word
}

// integer returns an argument that must be an integer.
func (a *args) integer(i int) int {
	if n, ok := a.values[i].(int); ok {
		return n
	}
	b, ok := a.values[i].(bool)
	if a.expect(ok, i, "an integer"); b {
		return 1
	}
	return 0
}

// integerOr is integer, with a stand-in for None.
func (a *args) integerOr(i, fallback int) int {
	if !a.given(i) {
		return fallback
	}
	return a.integer(i)
}

// size returns an integer that says how much to make. A negative one counts as zero.
func (a *args) size(i int) int {
	n := a.integer(i)
	if n > maxSize {
		a.note(fmt.Errorf("%s must be at most %d, not %d", a.names[i], maxSize, n))
		return 0
	}
	return max(n, 0)
}

// number returns an argument that must be a number.
func (a *args) number(i int) float64 {
	f, ok := value.Float(a.values[i])
	a.expect(ok && value.IsNumber(a.values[i]), i, "a number")
	return f
}

// items returns what a loop over an argument yields, as itemsOf does.
func (a *args) items(i int) []any {
	items, err := itemsOf(a.values[i])
	a.note(err)
	return items
}

// mapping returns an argument that must be a dictionary, none of whose values is undefined.
func (a *args) mapping(i int) *value.Map {
	m, err := mappingOf(a.names[i], a.values[i])
	a.note(err)
	return m
}

func mappingOf(what string, v any) (*value.Map, error) {
	m, ok := value.AsMap(v)
	if !ok {
		return nil, wrongType(what, "a dictionary", v)
	}
	for _, item := range m.All() {
		if err := defined(item); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// unsupported refuses each of these arguments that is set.
func (a *args) unsupported(places ...int) {
	for _, i := range places {
		if a.truth(i) {
			a.note(fmt.Errorf("the argument %s is not supported", a.names[i]))
		}
	}
}
