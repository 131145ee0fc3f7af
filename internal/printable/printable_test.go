package printable

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b": `\u001b`, "\x7f": `\u007f`, "\x00": `\u0000`, "\u009b": `\u009b`, "\r": `\u000d`, "\x9b": "\ufffd",
		"\r\n": "\r\n", "\t": "\t", "é": "é", "~ ~": "~ ~", "\u202e": `\u202e`, "\u2067": `\u2067`, "שלום": "שלום",
	} {
		for offset := range 17 {
			before, after := strings.Repeat("a", offset), "12345678"
			if got := Text(before + text + after); got != before+want+after {
				t.Errorf("%q at %d: got %q", text, offset, got)
			}
		}
	}
}
