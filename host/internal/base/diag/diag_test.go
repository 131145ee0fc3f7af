package diag

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

var site = &File{Path: "site.yml", Text: "- copy:\r\n\tdéstination: /etc/motd\n"}

func TestFormat(t *testing.T) {
	long := &File{Path: "long", Text: strings.Repeat("a", 500) + "X" + strings.Repeat("b", 500)}
	for want, err := range map[string]error{
		"plain":                            errors.New("plain"),
		"site.yml: bad":                    Errorf(In("site.yml"), "bad"),
		"vault:1:1: bad":                   Errorf(Pos{&File{Path: "vault"}, 1, 1}, "bad"),
		"site.yml:9: bad\nhint: try 2":     Errorf(Pos{site, 9, 0}, "bad").WithHint("try %d", 2),
		"site.yml:1: bad\n    1 | - copy:": Errorf(Pos{site, 1, 0}, "bad"),
		"site.yml:2:4: bad\n    2 |  déstination: /etc/motd\n      |    ^":                               Errorf(Pos{site, 2, 4}, "bad"),
		"site.yml:1:99: bad\n    1 | - copy:\n      |        ^":                                          Errorf(Pos{site, 1, 99}, "bad"),
		"long:1:501: bad\n    1 | " + long.Text[400:600] + "\n      | " + strings.Repeat(" ", 100) + "^": Errorf(Pos{long, 1, 501}, "bad"),
		"one\n\ntwo": List{Errorf(Pos{}, "one"), Errorf(Pos{}, "two")},
	} {
		if got := Format(err); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAtKeepsTheInnermostPosition(t *testing.T) {
	inner := Errorf(Pos{site, 2, 1}, "reading: %w", io.EOF).WithHint("look")
	outer := At(Pos{site, 1, 1}, fmt.Errorf("in a role: %w", inner))
	if outer.Error() != "site.yml:2:1: in a role: reading: EOF" || outer.Hint != "look" || !errors.Is(outer, io.EOF) {
		t.Errorf("got %v with the hint %q", outer, outer.Hint)
	}
	for _, err := range []error{io.EOF, Errorf(Pos{}, "EOF")} {
		if got := At(Pos{site, 1, 1}, err).Error(); got != "site.yml:1:1: EOF" {
			t.Errorf("got %s", got)
		}
	}
}

func TestListDropsRepeatsAndFlattens(t *testing.T) {
	var list List
	if list.Add(nil); list.Err() != nil {
		t.Fatalf("an empty list gave %v", list.Err())
	}
	list.Add(io.EOF)
	list.Add(List{Errorf(Pos{}, "EOF"), Errorf(In("a"), "EOF"), Errorf(In("a"), "EOF")})
	if got := list.Err(); got.Error() != "EOF\na: EOF" || !errors.Is(got, io.EOF) {
		t.Errorf("got %q", got)
	}
}

func TestNearest(t *testing.T) {
	candidates := []string{"src", "dest", "owner", "become", "become_user", "mode"}
	for word, want := range map[string]string{
		"destination": "dest", "onwer": "owner", "MODE": "mode", "becom_user": "become_user", "own": "owner", "o": "", "path": "",
	} {
		if got := Nearest(word, candidates); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
	problem := Errorf(Pos{}, "bad").WithHint("kept")
	if problem.Suggest("path", candidates).Hint != "kept" || problem.Suggest("scr", candidates).Hint != `did you mean "src"?` {
		t.Errorf("the hint is %q", problem.Hint)
	}
}

func TestWarn(t *testing.T) {
	var got []Warning
	for _, warn := range []Warn{nil, func(w Warning) { got = append(got, w) }} {
		warn.At(Pos{site, 1, 0}, "odd %d", 1)
		warn.Deprecated(Pos{}, "old")
	}
	if len(got) != 2 || got[0].String() != "site.yml:1: odd 1" || got[0].Deprecated || !got[1].Deprecated {
		t.Errorf("got %v", got)
	}
}
