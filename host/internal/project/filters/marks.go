package filters

import (
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// A function sees a marked string among its arguments as a plain one, and so its result has no mark, unless one of
// these says otherwise.

// takingMarks lets f see marked strings.
func takingMarks(f jinja.Func) jinja.Func {
	f.TakesMarks = true
	return f
}

// handingBack is for a function that in Python returns its very subject when it has nothing to change.
func handingBack(f jinja.Func) jinja.Func { return marking(f, value.HandBack) }

// keepingMarkup is for a function that makes Markup of Markup.
func keepingMarkup(f jinja.Func) jinja.Func {
	return marking(f, func(subject, result any) any {
		if _, ok := subject.(value.Markup); ok {
			return value.AsMarkup(result)
		}
		return result
	})
}

// marking lets mark make the result of a call whose subject is marked. f must read its strings with the methods of args.
func marking(f jinja.Func, mark func(subject, result any) any) jinja.Func {
	return jinja.Func{TakesMarks: true, Do: func(c *jinja.Call) (any, error) {
		if len(c.Args) == 0 || !value.IsMarked(c.Args[0]) {
			return f.Do(c)
		}
		plain := *c
		plain.Args = append([]any{value.Unmarked(c.Args[0])}, c.Args[1:]...)
		result, err := f.Do(&plain)
		return mark(c.Args[0], result), err
	}}
}
