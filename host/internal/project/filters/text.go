package filters

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/pyformat"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/internal/python/pystr"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

func textFilters() table {
	return table{
		"string":     takingMarks(unary(toString)),
		"lower":      keepingMarkup(onText(pystr.Lower)),
		"upper":      keepingMarkup(onText(pystr.Upper)),
		"capitalize": keepingMarkup(onText(pystr.Capitalize)),
		"title":      onText(title),
		"wordcount":  onText(wordCount),
		"trim":       keepingMarkup(define(trim, "chars", nil)),
		"replace":    define(replace, "old new count", nil),
		"split":      define(split, "sep maxsplit", nil, -1),
		"quote":      handingBack(define(func(a *args) (any, error) { return shellwords.Quote(a.optionalText(0)), nil }, "")),
		"format":     {Do: format, TakesMarks: true},
	}
}

// toString leaves a string as it is, with its mark.
func toString(v any) (any, error) {
	if _, ok := value.AsString(v); ok {
		return v, nil
	}
	return value.Printed(v)
}

// title starts a word only after white space, a hyphen or an opening bracket, unlike Python's method.
func title(text string) string {
	var out strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return pystr.IsSpace(r) || strings.ContainsRune("-({[<", r) })
		if end < 0 {
			end = len(text)
		}
		_, first := utf8.DecodeRuneInString(text)
		end = max(end, first)
		out.WriteString(pystr.Upper(text[:first]) + pystr.Lower(text[first:end]))
		text = text[end:]
	}
	return out.String()
}

func wordCount(text string) int {
	return len(strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }))
}

func trim(a *args) (any, error) {
	if a.given(1) {
		return strings.Trim(a.text(0), a.str(1)), nil
	}
	return pystr.Strip(a.text(0)), nil
}

func replace(a *args) (any, error) {
	return value.Replace(a.text(0), a.text(1), a.text(2), a.integerOr(3, -1))
}

func split(a *args) (any, error) {
	if a.given(1) && a.str(1) == "" {
		return nil, errors.New("the separator is empty")
	}
	return value.ListOf(pystr.Split(a.str(0), a.optionalText(1), a.integer(2))), nil
}

func format(c *jinja.Call) (any, error) {
	var operand any = value.Tuple(c.Args[1:])
	if c.Kwargs.Len() > 0 {
		if operand = c.Kwargs; len(c.Args) > 1 {
			return nil, errors.New("give the values either by position or by name, not both")
		}
	}
	if err := complete(c.Args[0], operand); err != nil {
		return nil, err
	}
	return pyformat.Percent(c.Args[0], operand)
}
