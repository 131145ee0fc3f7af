package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/pyformat"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

var stringMethods = methods[string]{
	"upper":      plain(pystr.Upper),
	"lower":      plain(pystr.Lower),
	"casefold":   plain(func(s string) string { return strings.ToLower(pystr.Upper(s)) }),
	"capitalize": plain(pystr.Capitalize),
	"title":      plain(title),
	"swapcase":   plain(swapCase),

	"isalpha":   every(unicode.IsLetter),
	"isalnum":   every(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }),
	"isdecimal": every(unicode.IsDigit),
	"isdigit": every(func(r rune) bool {
		return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
	}),
	"isnumeric":    every(unicode.IsNumber),
	"isspace":      every(pystr.IsSpace),
	"isascii":      plain(func(s string) bool { return all(s, func(r rune) bool { return r < utf8.RuneSelf }) }),
	"isprintable":  plain(func(s string) bool { return all(s, unicode.IsPrint) }),
	"isidentifier": plain(func(s string) bool { return s != "" && !isDigit(s[0]) && all(s, isNamePart) }),
	"islower":      plain(pystr.IsLower),
	"isupper":      plain(pystr.IsUpper),
	"istitle":      plain(func(s string) bool { return hasCase(s) && s == title(s) }),

	"strip":        strip(strings.TrimFunc),
	"lstrip":       strip(strings.TrimLeftFunc),
	"rstrip":       strip(strings.TrimRightFunc),
	"removeprefix": {"prefix", func(s string, a *params) any { return strings.TrimPrefix(s, a.string(0)) }},
	"removesuffix": {"suffix", func(s string, a *params) any { return strings.TrimSuffix(s, a.string(0)) }},
	"startswith":   affix(strings.HasPrefix),
	"endswith":     affix(strings.HasSuffix),
	"find":         search(strings.Index, false),
	"rfind":        search(strings.LastIndex, false),
	"index":        search(strings.Index, true),
	"rindex":       search(strings.LastIndex, true),
	"count":        {"sub start? end?", countText},
	"replace":      {"old new count?", replace},

	"split":      split(pystr.Split),
	"rsplit":     split(splitFromRight),
	"splitlines": {"keepends?", func(s string, a *params) any { return value.ListOf(pystr.SplitLines(s, value.Truth(a.values[0]))) }},
	"partition":  {"sep", func(s string, a *params) any { return partition(s, a, strings.Index, value.Tuple{s, "", ""}) }},
	"rpartition": {"sep", func(s string, a *params) any { return partition(s, a, strings.LastIndex, value.Tuple{"", "", s}) }},
	"join":       {"items", joinStrings},

	"ljust":      pad(func(int, int) int { return 0 }),
	"rjust":      pad(func(room, _ int) int { return room }),
	"center":     pad(func(room, width int) int { return room/2 + room&width&1 }),
	"zfill":      {"width", zeroFill},
	"expandtabs": {"tabsize?", expandTabs},

	"format":     {"**", func(s string, a *params) any { return a.or(pyformat.Format(s, a.Args, a.Kwargs)) }},
	"format_map": {"mapping", func(s string, a *params) any { return a.or(pyformat.Format(s, nil, asMap(a.values[0]))) }},
	"encode":     {"encoding? errors?", encode},
	"maketrans":  {"x y? z?", makeTranslation},
	"translate":  {"table", translate},
}

type stringMethod = struct {
	signature string
	do        func(string, *params) any
}

func plain[T any](do func(string) T) stringMethod {
	return stringMethod{"", func(s string, _ *params) any { return do(s) }}
}

func all(s string, is func(rune) bool) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !is(r) })
}

func every(is func(rune) bool) stringMethod {
	return plain(func(s string) bool { return s != "" && all(s, is) })
}

func isCased(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsTitle(r) }

func hasCase(s string) bool { return strings.ContainsFunc(s, isCased) }

func title(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		to := unicode.ToTitle
		if inWord {
			to = unicode.ToLower
		}
		inWord = isCased(r)
		return to(r)
	}, s)
}

func swapCase(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, s)
}

func strip(trim func(string, func(rune) bool) string) stringMethod {
	return stringMethod{"chars?", func(s string, a *params) any {
		if a.values[0] == nil {
			return trim(s, pystr.IsSpace)
		}
		chars := a.string(0)
		return trim(s, func(r rune) bool { return strings.ContainsRune(chars, r) })
	}}
}

// window returns the part of s between the arguments start and end, and the character that it starts at.
// It reports false where not even the empty string can be found.
func window(s string, a *params) (part string, start int, ok bool) {
	if a.values[1] == nil && a.values[2] == nil {
		return s, 0, true
	}
	length := utf8.RuneCountInString(s)
	picks, err := sliceOf(length, [3]any{a.values[1], a.values[2]})
	if a.or(nil, err); picks.start > picks.stop || a.int(1, 0) > length {
		return "", 0, false
	}
	return s[byteOffset(s, picks.start):byteOffset(s, picks.stop)], picks.start, true
}

func affix(has func(s, affix string) bool) stringMethod {
	return stringMethod{"affix start? end?", func(s string, a *params) any {
		part, _, ok := window(s, a)
		choices, many := a.values[0].(value.Tuple)
		if !many {
			return has(part, a.string(0)) && ok
		}
		return slices.ContainsFunc(choices, func(choice any) bool {
			a.values[0] = choice
			return has(part, a.string(0)) && ok
		})
	}}
}

func search(index func(s, sub string) int, required bool) stringMethod {
	return stringMethod{"sub start? end?", func(s string, a *params) any {
		part, start, ok := window(s, a)
		if i := index(part, a.string(0)); ok && i >= 0 {
			return start + utf8.RuneCountInString(part[:i])
		}
		if required {
			return a.fail("%s is not in the string", value.Repr(a.values[0]))
		}
		return -1
	}}
}

func countText(s string, a *params) any {
	if part, _, ok := window(s, a); ok {
		return strings.Count(part, a.string(0))
	}
	return 0
}

func replace(s string, a *params) any {
	return a.or(value.Replace(s, a.string(0), a.string(1), a.int(2, -1)))
}

func split(cut func(s, separator string, limit int) []string) stringMethod {
	return stringMethod{"sep? maxsplit?", func(s string, a *params) any {
		if value.Equal(a.values[0], "") {
			return a.fail("the separator is empty")
		}
		return value.ListOf(cut(s, a.text(0, ""), a.int(1, -1)))
	}}
}

func splitFromRight(s, separator string, limit int) []string {
	parts := pystr.Split(reversed(s), reversed(separator), limit)
	for i, part := range parts {
		parts[i] = reversed(part)
	}
	slices.Reverse(parts)
	return parts
}

func reversed(s string) string {
	chars := characters(s)
	slices.Reverse(chars)
	return strings.Join(chars, "")
}

func partition(s string, a *params, index func(s, sub string) int, otherwise value.Tuple) any {
	separator := a.string(0)
	if separator == "" {
		return a.fail("the separator is empty")
	}
	if i := index(s, separator); i >= 0 {
		return value.Tuple{s[:i], separator, s[i+len(separator):]}
	}
	return otherwise
}

func joinStrings(separator string, a *params) any {
	var joined strings.Builder
	for i, item := range a.items(0) {
		text, ok := value.AsString(item)
		if !ok {
			a.or(nil, whole(item))
			return a.fail("item %d is a value of the type %s, not a string", i, value.TypeName(item))
		}
		if i > 0 {
			joined.WriteString(separator)
		}
		if joined.WriteString(text); joined.Len() > value.MaxText {
			return a.or(nil, value.ErrTextTooLong)
		}
	}
	return joined.String()
}

// pad makes a method that fills a string up to a width. left says how much of the room goes before it.
func pad(left func(room, width int) int) stringMethod {
	return stringMethod{"width fillchar?", func(s string, a *params) any {
		width, fill := max(a.int(0, 0), 0), a.text(1, " ")
		room := max(width-utf8.RuneCountInString(s), 0)
		if utf8.RuneCountInString(fill) != 1 {
			return a.fail("the fill must be one character")
		}
		filling, err := value.Repeat(fill, room)
		if err != nil {
			return a.or(nil, err)
		}
		at := left(room, width) * len(fill)
		return filling[:at] + s + filling[at:]
	}}
}

func zeroFill(s string, a *params) any {
	zeros, err := value.Repeat("0", max(a.int(0, 0), 0)-utf8.RuneCountInString(s))
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		return a.or(s[:1]+zeros+s[1:], err)
	}
	return a.or(zeros+s, err)
}

func expandTabs(s string, a *params) any {
	size, column := a.int(0, 8), 0
	if size > value.MaxText/(strings.Count(s, "\t")+1) {
		return a.or(nil, value.ErrTextTooLong)
	}
	var out strings.Builder
	for _, char := range characters(s) {
		switch column++; {
		case char == "\t" && size > 0:
			char, column = strings.Repeat(" ", size-(column-1)%size), 0
		case char == "\t":
			char = ""
		case char == "\n" || char == "\r":
			column = 0
		}
		out.WriteString(char)
	}
	return out.String()
}

func makeTranslation(_ string, a *params) any {
	table := value.NewMap(0)
	if m, ok := a.values[0].(*value.Map); ok {
		for key, to := range m.All() {
			if char, ok := value.AsString(key); ok && utf8.RuneCountInString(char) == 1 {
				key = int([]rune(char)[0])
			}
			table.Set(key, to)
		}
		return table
	}
	from, to := []rune(a.string(0)), []rune(a.string(1))
	if len(from) != len(to) {
		return a.fail("the first two arguments must be equally long")
	}
	for i := range from {
		table.Set(int(from[i]), int(to[i]))
	}
	for _, r := range a.text(2, "") {
		table.Set(int(r), nil)
	}
	return table
}

func translate(s string, a *params) any {
	table, ok := a.values[0].(*value.Map)
	if !ok {
		a.wrongType(0, "a dictionary")
	}
	var out strings.Builder
	for _, r := range s {
		to, found := table.GetKey(int(r))
		if code, ok := to.(int); ok {
			r = rune(code)
		} else if found {
			text, err := Text(to)
			a.or(nil, err)
			out.WriteString(text)
			continue
		}
		out.WriteRune(r)
	}
	return out.String()
}
