package rawtext

import (
	"testing"
	"unicode/utf8"
)

func TestEveryByteComesBack(t *testing.T) {
	for _, raw := range []string{"", "café/ﷺ", "caf\xe9", "\xff\xfe/a\x80", "\ufdde\ufde9", "\ufdde\xe9", "\ufffd", "\xef\xb7"} {
		escaped := Escape(raw)
		if !utf8.ValidString(escaped) || Unescape(escaped) != raw {
			t.Errorf("%q became %q, and then %q", raw, escaped, Unescape(escaped))
		}
	}
	if got := UnescapeJSON(`"` + Escape("é\xe9") + `"`); got != `"é\udce9"` {
		t.Errorf("the JSON is %s", got)
	}
}

func TestASlashHasOneSpelling(t *testing.T) {
	if slash := "\ufdd2\ufdef"; Unescape(slash) != slash {
		t.Errorf("%q became %q", slash, Unescape(slash))
	}
}
