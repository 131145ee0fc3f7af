package pytime

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for _, test := range []struct{ text, format, want string }{
		{"202001021304.5", "%Y%m%d%H%M.%S", "2020-01-02T13:04:05Z"},
		{"2 feb  99 1pm +0130", "%d %b %y %I%p %z", "1999-02-02T13:00:00+01:30"},
		{"02/03/04 5%", "%x %H%%", "2004-02-03T05:00:00Z"},
		{"2021-02-30", "%Y-%m-%d", ""}, {"2021x", "%Y", ""}, {"1", "%", ""}, {"1 1", "%d %d", ""},
	} {
		var got string
		if parsed, _, err := Parse(test.text, test.format); err == nil {
			got = parsed.Format(time.RFC3339)
		}
		if got != test.want {
			t.Errorf("%q as %q is %q, want %q", test.text, test.format, got, test.want)
		}
	}
}
