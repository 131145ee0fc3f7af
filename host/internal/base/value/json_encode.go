package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONOptions are those of Python's json.dumps. The zero value writes compact UTF-8.
type JSONOptions struct {
	// Indent is written once for each level. A non-empty one implies Multiline.
	Indent string
	// Multiline puts each item on its own line, SortKeys orders keys, and ASCII escapes all other characters.
	Multiline, SortKeys, ASCII bool
	// Finite makes NaN and the infinities an error. JSON has no place for them, though Python writes them.
	Finite bool
	// ItemSep defaults to ",". KeySep defaults to ":", or to ": " under Multiline.
	ItemSep, KeySep string
	// Bounded makes it an error to write more than MaxText.
	Bounded bool
}

// AppendJSON appends v as Python's json.dumps writes it. A date becomes its ISO form, a *Template its text, and an
// *Encrypted its plain text. A byte that is not UTF-8 becomes Python's escape for it, which ParseJSON turns back.
// An *Undefined is returned as the error.
func AppendJSON(buf []byte, v any, o JSONOptions) ([]byte, error) {
	o.Multiline = o.Multiline || o.Indent != ""
	if o.Multiline {
		o.KeySep = cmp.Or(o.KeySep, ": ")
	}
	o.ItemSep, o.KeySep = cmp.Or(o.ItemSep, ","), cmp.Or(o.KeySep, ":")
	e := jsonEncoder{JSONOptions: o, buf: buf}
	if err := e.value(v, 0); err != nil {
		return buf, err
	} else if e.full() {
		return buf, ErrTextTooLong
	}
	return e.buf, nil
}

type jsonEncoder struct {
	JSONOptions
	buf []byte
}

func (e *jsonEncoder) full() bool { return e.Bounded && len(e.buf) > MaxText }

func (e *jsonEncoder) value(v any, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	if e.full() {
		return ErrTextTooLong
	}
	switch x := v.(type) {
	case string:
		e.text(x)
	case nil, bool, int, float64, *big.Int:
		if f, ok := v.(float64); ok && e.Finite && !IsFinite(f) {
			return fmt.Errorf("%s cannot be written as JSON", Str(f))
		}
		e.buf = appendJSONLiteral(e.buf, v)
	case *Map, Mapping:
		m, _ := AsMap(v)
		return e.object(m, depth)
	case *List, Tuple, Iterable:
		items, _ := Iterate(v)
		return e.array(items, depth)
	case Bytes:
		e.text(string(x))
	case *Template, Markup, Vaulted:
		e.text(Str(x))
	case Time:
		e.text(x.ISOFormat("T"))
	case *Encrypted:
		plain, err := x.Open()
		e.text(plain)
		return err
	case *Undefined:
		return x
	default:
		return fmt.Errorf("a value of the type %s cannot be written as JSON", TypeName(v))
	}
	return nil
}

func appendJSONLiteral(buf []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(buf, "null"...)
	case bool:
		return strconv.AppendBool(buf, v)
	case float64:
		switch {
		case math.IsNaN(v):
			return append(buf, "NaN"...)
		case math.IsInf(v, 1):
			return append(buf, "Infinity"...)
		case math.IsInf(v, -1):
			return append(buf, "-Infinity"...)
		}
	}
	return appendRepr(buf, v, nil)
}

func (e *jsonEncoder) array(items []any, depth int) error {
	e.buf = append(e.buf, '[')
	for i, item := range items {
		e.separate(i, depth+1)
		if err := e.value(item, depth+1); err != nil {
			return err
		}
	}
	e.end(']', len(items), depth)
	return nil
}

func (e *jsonEncoder) object(m *Map, depth int) (err error) {
	var entries []entry
	if m != nil {
		entries = m.entries
	}
	if e.SortKeys && len(entries) > 1 {
		entries = slices.Clone(entries)
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(keyText(a.key), keyText(b.key)) })
	}
	e.buf = append(e.buf, '{')
	for i := 0; i < len(entries) && err == nil; i++ {
		e.separate(i, depth+1)
		if err = e.key(entries[i].key); err == nil {
			e.buf = append(e.buf, e.KeySep...)
			err = e.value(entries[i].get(), depth+1)
		}
	}
	e.end('}', len(entries), depth)
	return err
}

// keyText is what keys are sorted by: Ansible turns them into strings first.
func keyText(key any) string {
	if _, ok := key.(bool); ok || key == nil {
		return string(appendJSONLiteral(nil, key))
	}
	return Str(key)
}

func (e *jsonEncoder) key(key any) error {
	switch key.(type) {
	case string, Bytes, Time, *Template, Markup, Vaulted, *Undefined:
		return e.value(key, 0)
	case nil, bool, int, float64, *big.Int:
		e.text(string(appendJSONLiteral(nil, key)))
		return nil
	}
	return fmt.Errorf("a value of the type %s cannot be a key in JSON", TypeName(key))
}

// separate writes what comes before the item at index i.
func (e *jsonEncoder) separate(i, depth int) {
	if i > 0 {
		e.buf = append(e.buf, e.ItemSep...)
	}
	if e.Multiline {
		e.buf = append(e.buf, '\n')
		for i := 0; i < depth && !e.full(); i++ {
			e.buf = append(e.buf, e.Indent...)
		}
	}
}

func (e *jsonEncoder) end(bracket byte, count, depth int) {
	if count > 0 {
		e.separate(0, depth)
	}
	e.buf = append(e.buf, bracket)
}

// shortEscapes holds the letter that follows the backslash, for the characters that have one.
var shortEscapes = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func (e *jsonEncoder) text(text string) {
	buf, from := e.buf, 0
	buf = append(buf, '"')
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < 0x7f && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := decodeRune(text[i:])
		if r >= 0x7f && !e.ASCII && !utf16.IsSurrogate(r) {
			i += size
			continue
		}
		buf = append(buf, text[from:i]...)
		switch {
		case r < utf8.RuneSelf && shortEscapes[r] != 0:
			buf = append(buf, '\\', shortEscapes[r])
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			buf = appendCodeUnit(appendCodeUnit(buf, high), low)
		default:
			buf = appendCodeUnit(buf, r)
		}
		if i, from = i+size, i+size; e.Bounded && len(buf) > MaxText {
			e.buf = buf
			return
		}
	}
	buf = append(append(buf, text[from:]...), '"')
	e.buf = buf
}

func appendCodeUnit(buf []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	return append(buf, '\\', 'u', hex[r>>12&15], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
