package jinja

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pycodec"
)

var bytesMethods = methods[value.Bytes]{
	"decode":  {"encoding? errors?", decode},
	"hex":     {"sep?", toHex},
	"fromhex": {"text", fromHex},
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
			if _, text := value.AsString(v); text {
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

func encode(s string, a *params) any {
	data, err := pycodec.Encode(s, a.text(0, "utf-8"), a.text(1, "strict"))
	return a.or(value.Bytes(data), err)
}

func decode(b value.Bytes, a *params) any {
	return a.or(pycodec.Decode(string(b), a.text(0, "utf-8"), a.text(1, "strict")))
}

func toHex(b value.Bytes, a *params) any {
	pairs := make([]string, len(b))
	for i := range pairs {
		pairs[i] = hex.EncodeToString([]byte{b[i]})
	}
	return a.or(value.Join(pairs, a.text(0, "")))
}

func fromHex(_ value.Bytes, a *params) any {
	data, err := hex.DecodeString(strings.Join(strings.Fields(a.string(0)), ""))
	return a.or(value.Bytes(data), err)
}
