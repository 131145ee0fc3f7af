package value

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestParseJSON(t *testing.T) {
	for text, want := range map[string]string{
		` {"b": [1, -0, 1.0, 1e2, 2E-1], "a": {}, "b": null} `: `{'b': None, 'a': {}}`,
		`[1, -0, 1.0, 1e2, 2E-1, 18446744073709551616, []]`:    `[1, 0, 1.0, 100.0, 0.2, 18446744073709551616, []]`,
		`[true, false, NaN, -Infinity]`:                        `[True, False, nan, -inf]`,
		`"\"\/\n\u00e9\ud83d\ude00\udcff\ud800{{ x }}"`:        "'\"/\\né😀\\udcff\ufffd{{ x }}'",
	} {
		if v, err := ParseJSON([]byte(text)); err != nil || Repr(v) != want || IsRaw(v) {
			t.Errorf("%s: got %s, %v, want %s", text, Repr(v), err, want)
		}
	}
	for _, text := range []string{
		``, `[1,]`, `[,1]`, `[1 2]`, `{"a":1,}`, `{a:1}`, `{"a" 1}`, `01`, `1.`, `1e`, `-`, `"a`, `"\x"`, `"\u12"`, "\"\n\"",
		`1 2`, `tru`, `[`, "1\x00", strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
	} {
		if v, err := ParseJSON([]byte(text)); err == nil {
			t.Errorf("%.20q gave %.20s", text, Repr(v))
		}
	}
	_, err := ParseJSON([]byte("[\n\"é\" x]"))
	if problem, ok := errors.AsType[*JSONError](err); !ok || problem.Line != 2 || problem.Col != 5 {
		t.Errorf("got %v", err)
	}
}

func TestAppendJSON(t *testing.T) {
	v := MapOf("b", NewList(1.0, Tuple{}), 1, "é\x7f\x01😀")
	for want, o := range map[string]JSONOptions{
		"{\"b\":[1.0,[]],\"1\":\"é\x7f\\u0001😀\"}":                      {},
		`{"1": "\u00e9\u007f\u0001\ud83d\ude00", "b": [1.0, []]}`:       {ItemSep: ", ", KeySep: ": ", SortKeys: true, ASCII: true},
		"{\n \"b\": [\n  1.0,\n  []\n ],\n \"1\": \"é\x7f\\u0001😀\"\n}": {Indent: " "},
	} {
		if got, err := AppendJSON(nil, v, o); string(got) != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
	loop := NewList()
	loop.Append(loop)
	for _, bad := range []any{Omit, MapOf(Tuple{}, 1), Duration(1), loop} {
		if got, err := AppendJSON(nil, bad, JSONOptions{}); err == nil {
			t.Errorf("%s gave %s", Repr(bad), got)
		}
	}
}

func TestAnyBytesSurviveJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text")
		data, _ := AppendJSON(nil, text, JSONOptions{ASCII: rapid.Bool().Draw(t, "ascii")})
		if back, err := ParseJSON(data); back != text || !utf8.Valid(data) {
			t.Fatalf("%q became %s, and then %q, %v", text, data, back, err)
		}
	})
}

func BenchmarkParseJSON(b *testing.B) {
	data := []byte("[" + strings.Repeat(`{"name":"eth0","mtu":1500,"active":true,"addresses":["10.0.0.1","::1"]},`, 100) + "0]")
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := ParseJSON(data); err != nil {
			b.Fatal(err)
		}
	}
}
