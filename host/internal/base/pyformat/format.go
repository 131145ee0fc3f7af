package pyformat

import (
	"errors"
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Format is Python's format.format(*args, **kwargs). An undefined value that is needed comes back as the error. format
// is a string, which may be marked: Markup escapes what is put into it.
func Format(format any, args []any, kwargs *value.Map) (any, error) {
	_, escape := format.(value.Markup)
	f := formatter{escape: escape, args: args, kwargs: kwargs}
	text, err := f.fill(value.Str(format), 0)
	return markedLike(format, text), err
}

// markedLike returns what a format gave, with the mark that it takes from the format.
func markedLike(format any, text string) any {
	if _, ok := format.(value.Markup); ok {
		return value.Markup(text)
	}
	return value.HandBack(format, text)
}

type formatter struct {
	escape bool
	args   []any
	kwargs *value.Map
	// counted is how many fields had no name, and numbered whether any had a number.
	counted  int
	numbered bool
}

func (f *formatter) fill(format string, depth int) (string, error) {
	var out strings.Builder
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return out.String() + format, nil
		}
		out.WriteString(format[:i])
		if format = format[i:]; len(format) > 1 && format[1] == format[0] {
			out.WriteByte(format[0])
			format = format[2:]
			continue
		}
		end := closingBrace(format)
		if end <= 0 || depth > 1 {
			return "", fmt.Errorf("the format has a %c on its own; write it twice to keep it", format[0])
		}
		text, err := f.field(format[1:end], depth)
		if err != nil {
			return "", err
		}
		if out.Len()+len(text) > value.MaxText {
			return "", value.ErrTextTooLong
		}
		out.WriteString(text)
		format = format[end+1:]
	}
}

func closingBrace(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open <= 0 {
				return i
			}
		}
	}
	return -1
}

// field fills name!conversion:spec.
func (f *formatter) field(field string, depth int) (string, error) {
	end, inBrackets := len(field), false
	for i, c := range field {
		if inBrackets = c == '[' || inBrackets && c != ']'; !inBrackets && (c == '!' || c == ':') {
			end = i
			break
		}
	}
	v, err := f.value(field[:end])
	if err != nil {
		return "", err
	}
	conversion, text, _ := strings.Cut(field[end:], ":")
	switch conversion {
	case "":
	case "!s", "!r", "!a":
		if v, err = convert(v, conversion[1]); err != nil {
			return "", err
		}
	default:
		return "", fmt.Errorf("a format's conversion is !s, !r or !a, not %s", conversion)
	}
	if text, err = f.fill(text, depth+1); err != nil {
		return "", err
	}
	text, err = Spec(v, text)
	if _, safe := v.(value.Markup); f.escape && !safe && depth == 0 {
		text = html.EscapeString(text)
	}
	return text, err
}

// value finds what a field names, such as 0, host.name or ports[1].
func (f *formatter) value(path string) (any, error) {
	end := strings.IndexAny(path+".", ".[")
	v, err := f.argument(path[:end])
	for path = path[end:]; path != "" && err == nil; path = path[end:] {
		var key any
		if path[0] == '.' {
			end = 1 + strings.IndexAny(path[1:]+".", ".[")
			key = path[1:end]
		} else if end = 1 + strings.IndexByte(path, ']'); end == 0 || path[0] != '[' {
			return nil, fmt.Errorf("%q in a format's field is neither .name nor [key]", path)
		} else if n, err := strconv.ParseUint(path[1:end-1], 10, 31); err == nil {
			key = int(n)
		} else {
			key = path[1 : end-1]
		}
		v, err = entry(v, key)
	}
	return v, err
}

func (f *formatter) argument(name string) (any, error) {
	i, err := strconv.Atoi(name)
	switch {
	case name == "":
		i = f.counted
		f.counted++
	case err != nil || i < 0:
		if v, ok := f.kwargs.Get(name); ok {
			return v, nil
		}
		return nil, fmt.Errorf("the format was given no value named %q", name)
	default:
		f.numbered = true
	}
	switch {
	case f.numbered && f.counted > 0:
		return nil, errors.New("a format cannot mix {} with numbered fields")
	case i >= len(f.args):
		return nil, fmt.Errorf("the format needs %d values, and was given %d", i+1, len(f.args))
	}
	return f.args[i], nil
}

func entry(container, key any) (v any, err error) {
	found := false
	switch c := container.(type) {
	case *value.Undefined:
		return nil, c
	case *value.Map:
		v, found = c.GetKey(key)
	case value.Mapping:
		v, found = c.Lookup(value.Str(key))
	default:
		items, _ := value.Iterate(container)
		if i, ok := key.(int); ok && i < len(items) {
			v, found = items[i], true
		}
	}
	if !found {
		return nil, fmt.Errorf("the format names %s, which its %s does not have", value.Repr(key), value.TypeName(container))
	}
	return v, nil
}
