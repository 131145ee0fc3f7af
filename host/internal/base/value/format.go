package value

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TypeName returns the name of the Python type that v stands for.
func TypeName(v any) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int, *big.Int:
		return "int"
	case float64:
		return "float"
	case string, *Template, *Encrypted, Vaulted:
		return "str"
	case Markup:
		return "Markup"
	case Bytes:
		return "bytes"
	case *List:
		return "list"
	case Tuple:
		return "tuple"
	case Time:
		if v.DateOnly {
			return "date"
		}
		return "datetime"
	case Duration:
		return "timedelta"
	case *Undefined:
		return "UndefinedMarker"
	case Omitted:
		return "_OmitType"
	case Object:
		return v.TypeName()
	case *Map, Mapping:
		return "dict"
	}
	return fmt.Sprintf("%T", v)
}

// Str is Python's str. A *Template prints as its text. An *Undefined prints as a note that is only fit for
// messages, so look for one with FindUndefined first.
func Str(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case *Template:
		return v.Text
	case Vaulted:
		return v.Text
	case Markup:
		return string(v)
	case Time:
		return v.ISOFormat(" ")
	case Duration:
		return v.String()
	case Object:
		return v.String()
	}
	return Repr(v)
}

// Repr is Python's repr. An Object may give its own through Repr() string. What is too large to use prints as a note,
// like an *Undefined.
func Repr(v any) string {
	if err := CheckSize(v); errors.Is(err, ErrTooLarge) {
		v = &Undefined{Broken: err}
	}
	return string(appendRepr(nil, v, nil))
}

// appendRepr prints v, which lies inside the containers in open.
func appendRepr(buf []byte, v any, open []any) []byte {
	switch x := v.(type) {
	case nil:
		return append(buf, "None"...)
	case bool:
		if x {
			return append(buf, "True"...)
		}
		return append(buf, "False"...)
	case int:
		return strconv.AppendInt(buf, int64(x), 10)
	case float64:
		return appendFloat(buf, x)
	case string:
		return appendQuoted(buf, x, false)
	case *Template, Vaulted:
		return appendQuoted(buf, Str(x), false)
	case Markup:
		return append(appendQuoted(append(buf, "Markup("...), string(x), false), ')')
	case Bytes:
		return appendQuoted(append(buf, 'b'), string(x), true)
	case *List:
		if slices.Contains(open, v) {
			return append(buf, "[...]"...)
		}
		return append(appendReprs(append(buf, '['), x.Items, append(open, v)), ']')
	case Tuple:
		if buf = appendReprs(append(buf, '('), x, open); len(x) == 1 {
			buf = append(buf, ',')
		}
		return append(buf, ')')
	case *Map, Mapping:
		m, _ := AsMap(v)
		return appendMapRepr(buf, m, open)
	}
	return append(buf, otherRepr(v)...)
}

func otherRepr(v any) string {
	switch v := v.(type) {
	case Time:
		return v.repr()
	case Duration:
		return v.repr()
	case *Encrypted:
		if text, ok := keptText(v); ok {
			return Repr(text)
		}
		return "<<vaulted value>>"
	case *Undefined:
		return "<<" + v.Error() + ">>"
	case Omitted:
		return "<<Omit>>"
	case interface{ Repr() string }:
		return v.Repr()
	}
	return fmt.Sprint(v)
}

func appendReprs(buf []byte, items, open []any) []byte {
	for i, item := range items {
		if i > 0 {
			buf = append(buf, ", "...)
		}
		buf = appendRepr(buf, item, open)
	}
	return buf
}

func appendMapRepr(buf []byte, m *Map, open []any) []byte {
	if len(open) > maxDepth || slices.Contains(open, any(m)) {
		return append(buf, "{...}"...)
	}
	buf, open = append(buf, '{'), append(open, m)
	for i := range m.Len() {
		if i > 0 {
			buf = append(buf, ", "...)
		}
		buf = append(appendRepr(buf, m.entries[i].key, open), ": "...)
		buf = appendRepr(buf, m.entries[i].get(), open)
	}
	return append(buf, '}')
}

// appendFloat writes the shortest digits that read back as f, with an exponent where Python uses one.
func appendFloat(buf []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(buf, "nan"...)
	case math.IsInf(f, 1):
		return append(buf, "inf"...)
	case math.IsInf(f, -1):
		return append(buf, "-inf"...)
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.AppendFloat(buf, f, 'e', -1, 64)
	}
	start := len(buf)
	if buf = strconv.AppendFloat(buf, f, 'f', -1, 64); bytes.IndexByte(buf[start:], '.') < 0 {
		buf = append(buf, ".0"...)
	}
	return buf
}

// escapedByte is where Python puts a byte that is not UTF-8: at this code point plus the byte.
const escapedByte = 0xdc00

// decodeRune is utf8.DecodeRuneInString, except that a stray byte comes as Python's surrogate for it.
func decodeRune(text string) (rune, int) {
	r, size := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError && size == 1 {
		return escapedByte + rune(text[0]), 1
	}
	return r, size
}

func appendQuoted(buf []byte, text string, binary bool) []byte {
	quote := byte('\'')
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	buf = append(buf, quote)
	for text != "" {
		r, size := rune(text[0]), 1
		if r >= utf8.RuneSelf && !binary {
			r, size = decodeRune(text)
		}
		switch {
		case r == rune(quote) || r == '\\':
			buf = append(buf, '\\', byte(r))
		case r == '\n':
			buf = append(buf, `\n`...)
		case r == '\r':
			buf = append(buf, `\r`...)
		case r == '\t':
			buf = append(buf, `\t`...)
		case unicode.IsPrint(r) && (!binary || r < utf8.RuneSelf):
			buf = append(buf, text[:size]...)
		case r <= 0xff:
			buf = fmt.Appendf(buf, `\x%02x`, r)
		case r <= 0xffff:
			buf = fmt.Appendf(buf, `\u%04x`, r)
		default:
			buf = fmt.Appendf(buf, `\U%08x`, r)
		}
		text = text[size:]
	}
	return append(buf, quote)
}
