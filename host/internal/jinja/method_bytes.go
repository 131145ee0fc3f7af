package jinja

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/playwarden/playwarden/host/internal/value"
)

var bytesMethods = methods[value.Bytes]{
	"decode": {"encoding? errors?", decode},
	"hex":    {"", func(b value.Bytes, _ *params) any { return hex.EncodeToString([]byte(b)) }},
}

// sharedWithStrings are the methods of bytes that work as those of a string do.
var sharedWithStrings = wordSet(`upper lower strip lstrip rstrip removeprefix removesuffix startswith endswith find rfind
	index rindex count replace split rsplit splitlines partition rpartition join ljust rjust center zfill isdigit`)

// bytesMethod binds a method of bytes. Those of strings see each byte as one character, of a block that has no case
// and no spaces.
func bytesMethod(b value.Bytes, name string) (any, bool) {
	if !sharedWithStrings[name] {
		return bytesMethods.bind(b, name)
	}
	method := stringMethods[name]
	return function(name, method.signature, func(a *params) any {
		for i, v := range a.values {
			if _, text := v.(string); text {
				a.wrongType(i, "bytes")
			}
			a.values[i] = mapText(v, widen)
		}
		return mapText(method.do(widen(b).(string), a), narrow)
	}), true
}

const byteBlock = 0x2500

func widen(v any) any {
	b, ok := v.(value.Bytes)
	if !ok {
		return v
	}
	runes := make([]rune, len(b))
	for i := range runes {
		if runes[i] = rune(b[i]); b[i] >= utf8.RuneSelf {
			runes[i] += byteBlock
		}
	}
	return string(runes)
}

func narrow(v any) any {
	text, ok := v.(string)
	if !ok {
		return v
	}
	var b []byte
	for _, r := range text {
		b = append(b, byte(r))
	}
	return value.Bytes(b)
}

// mapText converts a value, or each item of a sequence.
func mapText(v any, convert func(any) any) any {
	items, ok := value.Seq(v)
	if !ok {
		return convert(v)
	}
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	if _, tuple := v.(value.Tuple); tuple {
		return value.Tuple(converted)
	}
	return &value.List{Items: converted}
}

var codecs = map[string]encoding.Encoding{
	"utf8": encoding.Nop, "ascii": encoding.Nop, "usascii": encoding.Nop,
	"latin1": charmap.ISO8859_1, "iso88591": charmap.ISO8859_1, "iso885915": charmap.ISO8859_15,
	"cp1252": charmap.Windows1252, "windows1252": charmap.Windows1252,
	"utf16":   unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf16be": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// codec returns the encoding that the first argument names, and whether that is ASCII.
func codec(a *params) (_ encoding.Encoding, ascii bool) {
	name := a.text(0, "utf-8")
	key := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	if found, ok := codecs[key]; ok {
		return found, strings.HasSuffix(key, "ascii")
	}
	a.fail("the encoding %q is not supported", name)
	return encoding.Nop, false
}

// substitute returns what stands for a character that an encoding lacks, as the argument errors says.
func substitute(char, replacement string, a *params) string {
	switch mode := a.text(1, "strict"); mode {
	case "ignore":
	case "replace":
		return replacement
	case "surrogateescape":
		return char
	case "strict":
		a.fail("%+q is not valid in the encoding %s", char, a.text(0, "utf-8"))
	default:
		a.fail("errors=%q is not supported", mode)
	}
	return ""
}

func encode(s string, a *params) any {
	to, ascii := codec(a)
	table, limited := to.(*charmap.Charmap)
	var fitting strings.Builder
	for _, char := range characters(s) {
		fits := !ascii || char[0] < utf8.RuneSelf
		if limited {
			_, fits = table.EncodeRune([]rune(char)[0])
		}
		if !fits {
			char = substitute(char, "?", a)
		}
		fitting.WriteString(char)
	}
	encoded, err := to.NewEncoder().String(fitting.String())
	return a.or(value.Bytes(encoded), err)
}

func decode(b value.Bytes, a *params) any {
	from, ascii := codec(a)
	text, err := from.NewDecoder().String(string(b))
	var out strings.Builder
	for _, char := range characters(text) {
		switch {
		case ascii && char[0] >= utf8.RuneSelf:
			char = substitute(char, strings.Repeat("\uFFFD", len(char)), a)
		case !utf8.ValidString(char):
			char = substitute(char, "\uFFFD", a)
		}
		out.WriteString(char)
	}
	return a.or(out.String(), err)
}
