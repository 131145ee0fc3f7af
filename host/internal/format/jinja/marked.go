package jinja

import (
	"html"

	"github.com/playwarden/playwarden/host/internal/base/pyformat"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// This file holds what marked strings do differently from plain ones. Markup stays Markup through its operators and
// methods, and escapes the plain text that they put into it. A vault's mark lasts only while the string is handed on.

func isMarkup(v any) bool {
	_, ok := v.(value.Markup)
	return ok
}

// markupIf returns text as Markup if it was made from Markup.
func markupIf(source any, text string) any {
	if isMarkup(source) {
		return value.Markup(text)
	}
	return text
}

// escapedText returns a string as plain text that is safe for HTML, and any other value as it is.
func escapedText(v any) any {
	if text, ok := value.AsString(v); ok && !isMarkup(v) {
		return html.EscapeString(text)
	}
	return value.Unmarked(v)
}

// unmark makes plain strings of a call's marked arguments.
func (c *Call) unmark() {
	for i, arg := range c.Args {
		c.Args[i] = value.Unmarked(arg)
	}
	for name, arg := range c.Kwargs.All() {
		if value.IsMarked(arg) {
			c.Kwargs.Set(name, value.Unmarked(arg))
		}
	}
}

func operateOnMarkup(op string, left, right any) (any, error) {
	result, err := operate(op, escapedText(left), escapedText(right))
	return value.AsMarkup(result), err
}

// markedMethod binds a method of a marked string.
func markedMethod(of any, name string) (any, bool) {
	text, markup := value.Str(of), isMarkup(of)
	method, ok := stringMethods[name]
	if !ok && markup {
		return markupMethods.bind(text, name)
	} else if !ok {
		return nil, false
	}
	return function(name, method.signature, func(a *params) any {
		switch {
		case name == "format":
			return a.or(pyformat.Format(of, a.Args, a.Kwargs))
		case name == "format_map":
			return a.or(pyformat.Format(of, nil, asMap(a.values[0])))
		case markup:
			escapeArguments(name, a)
			return value.AsMarkup(method.do(text, a))
		case name == "partition" || name == "rpartition":
			return value.HandBack(of, method.do(text, a))
		}
		return method.do(text, a)
	}), true
}

// escapeArguments escapes what a method of Markup is going to put into it.
func escapeArguments(method string, a *params) {
	switch method {
	case "replace", "ljust", "rjust", "center":
		a.values[1] = escapedText(a.values[1])
	case "join":
		a.values[0] = mapItems(value.Tuple(a.items(0)), func(item any) any { return a.or(value.Escape(item)) })
	}
}

var markupMethods = methods[string]{
	"unescape": plain(html.UnescapeString),
	"escape":   {"text", func(_ string, a *params) any { return a.or(value.Escape(a.values[0])) }},
}
