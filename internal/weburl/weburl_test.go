package weburl

import (
	"strings"
	"testing"
)

func TestParts(t *testing.T) {
	for text, want := range map[string]string{
		"http://h/q/%2F/a|b{c}?x=%zz#f":    "  h 80 /q/%2F/a|b{c}?x=%zz",
		" HTTPS://h//a/../100%/é x\n":      "  h 443 //a/../100%/%C3%A9%20x", //nolint:gocritic // The blanks are meant.
		"http://me:50%off^%40@h:81?":       "me 50%off^@ h 81 /?",
		`http://CORP\me:a@b@[fe80::1%25e]`: `CORP\me a@b fe80::1%e 80 /`,
	} {
		u := Split(text)
		user, password := u.Credentials()
		if got := strings.Join([]string{user, password, u.Hostname(), u.Port(), u.Target()}, " "); got != want || u.Check() != nil {
			t.Errorf("%q has the parts %q (%v), want %q", text, got, u.Check(), want)
		}
	}
}

func TestRefusalsHoldNoPassword(t *testing.T) {
	for _, text := range []string{"", "h/a", "ftp://h", "http:///a", "http://me:secret/x@h", "http://h:99999", "http://a%0d%0ab/", "http://a b"} {
		if err := Split(text).Check(); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestResolve(t *testing.T) {
	base := Split("http://h/a%2Fb/c/d?q")
	for reference, want := range map[string]string{
		"x|y": "http://h/a%2Fb/c/x|y", "../100%": "http://h/a%2Fb/100%", "../../../..": "http://h/", ".": "http://h/a%2Fb/c/",
		"?r": "http://h/a%2Fb/c/d?r", "#f": "http://h/a%2Fb/c/d?q#f", "/x//y/": "http://h/x//y/", "//o/x": "http://o/x",
		"https://me:pw@o": "https://o", "file:///etc": "file:///etc", "/x?to=http://o/": "http://h/x?to=http://o/",
	} {
		if got := base.Resolve(reference).String(); got != want {
			t.Errorf("%s leads to %s, want %s", reference, got, want)
		}
	}
}
