package secrets

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

func expect(t *testing.T, s *Set, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := strings.ReplaceAll(s.Redact(text), Mask, "#"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestRedact(t *testing.T) {
	var s Set
	for _, secret := range []string{"abcdef", "abcd", "defghi", "ok", "", "a b long one", `it's "é"\`, "first line\nxy\nthird line\n"} {
		s.Add(secret)
	}
	expect(t, &s, map[string]string{
		"-abcdefghi-": "-#-", "abcde abcdef": "#e #", "ok": "#", "look": "look", "": "", "abc": "abc",
		"x a\n  b long\n  one.": "x #.", "\"a b long\\\n  \\ one\"": `"#"`, "a b long": "a b long",
		`"it's \"\u00e9\"\\"`: `"#"`, `'it\'s "é"\\'`: `'#'`, `'it''s "é"\'`: `'#'`, "it%27s%20%22%C3%A9%22%5C": "#",
		`it's \\\"\\u00e9\\\"\\\\`: "#", "its é": "#", "it's \"é\"\\\n x": "#\\\n x",
		"k:\n  first line\n  xy\n  third line\n": "k:\n  #\n", "+third line": "+#", "xy": "xy",
	})
	for _, before := range []string{"", "u", "u:", "me:"} {
		if got := s.Redact(base64.StdEncoding.EncodeToString([]byte(before + "a b long one!"))); !strings.Contains(got, Mask) {
			t.Errorf("base64 after %q: got %q", before, got)
		}
	}
}

func TestRedactWords(t *testing.T) {
	var s Set
	s.Add("to be or")
	got, _ := s.RedactWords([]any{"echo", "--say=to", "be", "", "or!", "be"})
	if want := "[echo --say=******** ********  ********! be]"; fmt.Sprint(got) != want {
		t.Errorf("got %q", got)
	}
}

func TestVaults(t *testing.T) {
	var s Set
	s.AddVaulted(value.MapOf("long_key", "five5", "n", 123456, "l", value.NewList("sixsix", value.Trust("{{ user }}:swordfish", diag.Pos{}))))
	s.AddDocument([]byte("port = {{ port }} # topsecret\n{\"the_key\": [\"in\\u00e9json\"]}\nweb pw=inline1 x=1\n- listed\nname: plain one\n"))
	expect(t, &s, map[string]string{
		"long_key five5 1234567 sixsix me:swordfish": "long_key five5 #7 # me#",
		"port = 1 # topsecret":                       "# 1 #",
		"the_key inéjson inline1 listed plain one":   "the_key # # # #",
	})
}

func BenchmarkRedactAmongThousands(b *testing.B) {
	var s Set
	for i := range 10_000 {
		s.Add(fmt.Sprintf("secret-%d-%x", i, i*2654435761))
	}
	text := strings.Repeat("an ordinary line of output, with a secret-like word in it\n", 1<<14)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Redact(text)
	}
}
