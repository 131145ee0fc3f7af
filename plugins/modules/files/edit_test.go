package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/textedit"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
)

func decode[A any](t *testing.T, defaults A, fields string) *A {
	t.Helper()
	if err := json.Unmarshal([]byte("{"+fields+"}"), &defaults); err != nil {
		t.Fatal(err)
	}
	return &defaults
}

func holding(text string) *document { return &document{File: new(textfile.File), before: text} }

func edited(t *testing.T, text string, edit *abi.Edit) string {
	t.Helper()
	if edit == nil {
		return text
	}
	var out strings.Builder
	if _, err := textedit.Apply(textedit.Held(text), edit, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLineEdit(t *testing.T) {
	for _, test := range []struct{ args, before, after, msg string }{
		{`"line":"b"`, "a\nb\n", "a\nb\n", ""},
		{`"line":"b"`, "a\nb", "a\nb\n", "line replaced"},
		{`"line":"c"`, "a\nb", "a\nb\nc\n", "line added"},
		{`"line":"c","insertafter":"b"`, "a\nb", "a\nb\nc\n", "line added"},
		{`"line":""`, "a\n", "a\n\n", "line added"},
		{`"line":"x","insertbefore":"z"`, "a\n", "a\nx\n", "line added"},
		{`"line":"x","insertbefore":"BOF"`, "a\n", "x\na\n", "line added"},
		{`"line":"x","insertbefore":"b"`, "b\nb\n", "b\nx\nb\n", "line added"},
		{`"line":"x","insertbefore":"b","firstmatch":true`, "b\nb\n", "x\nb\nb\n", "line added"},
		{`"line":"x","insertafter":"a","firstmatch":true`, "a\nx\na\n", "a\nx\na\n", ""},
		{`"line":"x","insertafter":"a","firstmatch":true`, "a\nb\nx\n", "a\nx\nb\nx\n", "line added"},
		{`"line":"x","regexp":"z","insertafter":"b"`, "x\nb\n", "x\nb\n", ""},
		{`"line":"x","regexp":"a"`, "a\na\n", "a\nx\n", "line replaced"},
		{`"line":"x","search_string":".","firstmatch":true`, "a\n.\n.\n", "a\nx\n.\n", "line replaced"},
		{`"line":"\\1=\\2","regexp":"(a)=(z)?","backrefs":true`, "a=1\n", "a=\n", "line replaced"},
		{`"line":"x","regexp":"z","backrefs":true`, "a\n", "a\n", ""},
		{`"line":"a","state":"absent"`, "a\nab\na", "ab\n", ""},
		{`"regexp":"^z","state":"absent"`, "a\n", "a\n", ""},
	} {
		edit, msg, err := decode(t, lineArgs{}, test.args).edit(holding(test.before))
		if got := edited(t, test.before, edit); err != nil || got != test.after || msg != test.msg {
			t.Errorf("%s on %q: %q, %q, %v; want %q, %q", test.args, test.before, got, msg, err, test.after, test.msg)
		}
	}
}

func TestBlockEdit(t *testing.T) {
	defaults := blockArgs{Block: "x", Marker: "{mark}", MarkerBegin: "<", MarkerEnd: ">"}
	for _, test := range []struct{ args, before, after string }{
		{``, "a", "a\n<\nx\n>\n"},
		{``, "a\r\n", "a\r\n<\nx\n>\n"},
		{``, "a\n<\nold\n>\nz", "a\n<\nx\n>\nz"},
		{``, ">\nold\n<\nz\n", "<\nx\n>\nz\n"},
		{``, "<\nz\n", "<\nz\n<\nx\n>\n"},
		{`"state":"absent"`, "a\n<\nx\n>\nz\n", "a\nz\n"},
		{`"block":""`, "<\nx\n>\n", ""},
		{`"insertafter":"a"`, "a\na\nb\n", "a\na\n<\nx\n>\nb\n"},
		{`"insertafter":"(?m)a\nb"`, "a\nb\nc\n", "a\nb\n<\nx\n>\nc\n"},
		{`"insertafter":"(?m)c\n"`, "c\n", "c\n<\nx\n>\n"},
		{`"insertbefore":"(?im)B\nc"`, "a\nb\nc\n", "a\n<\nx\n>\nb\nc\n"},
		{`"insertbefore":"b","prepend_newline":true,"append_newline":true`, "a\nb\n", "a\n\n<\nx\n>\n\nb\n"},
		{`"prepend_newline":true,"append_newline":true`, "a\n\n<\nx\n>\n\nb\n", "a\n\n<\nx\n>\n\nb\n"},
		{`"insertbefore":"BOF","prepend_newline":true`, "a\n", "<\nx\n>\na\n"},
	} {
		edit, err := decode(t, defaults, test.args).edit(holding(test.before))
		if got := edited(t, test.before, &edit); err != nil || got != test.after {
			t.Errorf("%s on %q: %q, %v; want %q", test.args, test.before, got, err, test.after)
		}
	}
}

func TestReplaceSection(t *testing.T) {
	const text = "0a1b2a3b4"
	for args, want := range map[string]string{
		``: "_", `"after":"(a)"`: "0a_", `"before":"b"`: "_b4", `"after":"a","before":"b"`: "0a_b2a3b4",
	} {
		section, err := decode(t, replaceArgs{}, args).section(holding(text))
		if got := edited(t, text, &abi.Edit{Stretch: *section, Text: "_"}); err != nil || got != want {
			t.Errorf("%s: %q, %v; want %q", args, got, err, want)
		}
	}
}

func TestContentText(t *testing.T) {
	for given, want := range map[string]string{
		`"a,é"`: "a,é", `true`: "True", `1.0`: "1.0", `{"a":[1,null,"é\",😀\\"],"b":true}`: `{"a": [1, null, "\u00e9\",\ud83d\ude00\\"], "b": true}`,
	} {
		if got := *decode(t, copyArgs{}, `"content":`+given).Content; string(got) != want {
			t.Errorf("%s gives %s, want %s", given, got, want)
		}
	}
}
