package jinja

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/charset"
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
			a.values[i] = mapItems(v, widen)
		}
		return mapItems(method.do(widen(b).(string), a), narrow)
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

// mapItems converts a value, or each item of a sequence.
func mapItems(v any, convert func(any) any) any {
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
	to, err := charset.Find(a.text(0, ""))
	if data, unfit := to.Encode(s); err != nil || unfit == nil {
		return a.or(value.Bytes(data), err)
	}
	chars := characters(s)
	for i, char := range chars {
		if _, err := to.Encode(char); err != nil {
			chars[i] = substitute(char, "?", a)
		}
	}
	data, err := to.Encode(strings.Join(chars, ""))
	return a.or(value.Bytes(data), err)
}

func decode(b value.Bytes, a *params) any {
	from, err := charset.Find(a.text(0, ""))
	text, unfit := from.Decode([]byte(b))
	if err != nil || unfit == nil {
		return a.or(text, err)
	}
	if probe, _ := from.Encode("aé"); probe != nil && string(probe) != "aé" {
		return a.or(nil, unfit) // only UTF-8 and ASCII can be mended character by character
	}
	chars := characters(string(b))
	for i, char := range chars {
		if _, err := from.Decode([]byte(char)); err != nil {
			chars[i] = substitute(char, strings.Repeat("\uFFFD", len(char)), a)
		}
	}
	return strings.Join(chars, "")
}
