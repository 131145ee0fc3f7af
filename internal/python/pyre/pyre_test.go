package pyre

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func mustCompile(t *testing.T, pattern string, flags Flags) *Regexp {
	t.Helper()
	re, err := Compile(pattern, flags)
	if err != nil {
		t.Fatal(err)
	}
	return re
}

// The cases hold what Python 3.12 answers. testdata/generate.py makes the random ones, and any number of others.
func TestMatchesAsPython(t *testing.T) {
	compareWithPython(t, "testdata/matches.json")
	compareWithPython(t, "testdata/random.json")
}

func compareWithPython(t *testing.T, file string) {
	var cases []struct {
		Pattern, Text           string
		Invalid, AtStart, Whole bool
		Spans                   [][]int
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		re, err := Compile(c.Pattern, 0)
		if (err != nil) != c.Invalid {
			t.Errorf("%q: invalid should be %v, but the error is %v", c.Pattern, c.Invalid, err)
		}
		if err != nil {
			continue
		}
		matches, err := re.FindAll(c.Text)
		var spans [][]int
		for _, m := range matches {
			var flat []int
			for i := range re.Groups() + 1 {
				start, end := m.Span(i)
				flat = append(flat, start, end)
			}
			spans = append(spans, flat)
		}
		if err != nil || !slices.EqualFunc(spans, c.Spans, slices.Equal) {
			t.Errorf("%q on %q: got %v, %v, want %v", c.Pattern, c.Text, spans, err, c.Spans)
		}
		atStart, _ := re.Match(c.Text)
		whole, _ := re.FullMatch(c.Text)
		if (atStart != nil) != c.AtStart || (whole != nil) != c.Whole {
			t.Errorf("%q on %q: Match gave %v and FullMatch %v", c.Pattern, c.Text, atStart, whole)
		}
	}
}

func TestSub(t *testing.T) {
	for _, c := range []struct {
		pattern, repl, text string
		count               int
		want                string
	}{
		{`(a)(b)?`, `\2\1$1`, "ab a", 0, "ba$1 a$1"},
		{`(?P<n>a)`, `\g<n>\g<1>0\g<0>`, "a", 0, "aa0a"},
		{`a`, `\n\t\\\.\0\101`, "a", 0, "\n\t\\\\.\x00A"},
		{`a`, `b`, "aaa", 2, "bba"},
		{`a`, `b`, "aaa", -1, "aaa"},
		{`(.*)`, `<\1>`, "é", 0, "<é><>"},
		{`b.`, "\xfe", "\xffb\xffé", 0, "\xff\xfeé"},
		{"\xff", "-", "\xfe\xff\ufffd", 0, "\xfe-\ufffd"},
	} {
		if got, _, err := mustCompile(t, c.pattern, 0).Sub(c.text, c.repl, c.count); got != c.want || err != nil {
			t.Errorf("%q to %q in %q: got %q, %v, want %q", c.pattern, c.repl, c.text, got, err, c.want)
		}
	}
	for _, repl := range []string{`\2`, `\10`, `\g<x>`, `\g1`, `\g<1`, `\d`, `\`, `\777`} {
		if _, _, err := mustCompile(t, `(a)`, 0).Sub("no match", repl, 0); err == nil {
			t.Errorf("the replacement %q was accepted", repl)
		}
	}
}

func TestFlagsAndNames(t *testing.T) {
	m, err := mustCompile(t, `^ (?P<word> b . c ) $`, IgnoreCase|Multiline|DotAll|Verbose).Search("a\nB\nC\nd")
	if err != nil || m == nil {
		t.Fatal(m, err)
	}
	if got, _ := m.Named("word"); got != "B\nC" {
		t.Errorf("got %q", got)
	}
	if got, err := m.Expand(`[\g<word>]`); got != "[B\nC]" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSplit(t *testing.T) {
	got, err := mustCompile(t, `\s*(,)\s*`, 0).Split("a , b,c,d", 2)
	if want := []string{"a", ",", "b", ",", "c,d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLargeMatch(t *testing.T) {
	if m, err := mustCompile(t, `(?:a|bc)*`, 0).FullMatch(strings.Repeat("abc", 400_000)); m == nil {
		t.Errorf("no match: %v", err)
	}
}

func TestARepeatedCharacterNeedsNoStack(t *testing.T) {
	text := "<" + strings.Repeat("ab\n", 10_000) + ">"
	for _, pattern := range []string{`<(.|\n)*?>`, `<(?:.|\n)*>`, `<([\s\S])+>`} {
		m := mustCompile(t, pattern, 0).Matcher()
		if match, err := m.Search(text); match == nil || cap(m.stack) > 100 {
			t.Errorf("%s takes %d frames: %v", pattern, cap(m.stack), err)
		}
	}
}

func TestARunawayPatternIsStopped(t *testing.T) {
	usual := matchTimeout
	defer func() { matchTimeout = usual }()
	matchTimeout = time.Millisecond
	text := strings.Repeat("a", 1<<20) + "!"
	for _, pattern := range []string{`(a+)+$`, `(a|aa)*\d`, `(?!(a*)*\d)a`, `a.*?a.*?\d`, `a\w*+\d`, `(a*)\1*\d`, `(?:){2000000000}\d`} {
		if m, err := mustCompile(t, pattern, 0).Search(text); m != nil || err == nil {
			t.Errorf("%s gave %v, %v", pattern, m != nil, err)
		}
	}
}

func TestMatchesDoNotAllocate(t *testing.T) {
	m, text, count := mustCompile(t, `^(\w+) = (?:yes|no)$`, Multiline).Matcher(), strings.Repeat("key = yes\n", 1000), 0
	allocations := testing.AllocsPerRun(1, func() {
		count = 0
		_ = m.Each(text, 0, func(*Match) bool { count++; return true })
	})
	if allocations > 0 || count != 1000 {
		t.Errorf("%v allocations for %d matches", allocations, count)
	}
}

func TestEscape(t *testing.T) {
	if got, want := Escape("a.b-c_d/e f:é*"), `a\.b\-c_d/e\ f:é\*`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFnmatch(t *testing.T) {
	for _, c := range []struct {
		name, pattern string
		want          bool
	}{
		{"a/b.txt", "*.txt", true}, {".a", "*", true}, {"", "**", true}, {"", "?", false}, {"é", "?", true},
		{"abcbd", "a*b?", true}, {"abc", "a*b", false}, {"A", "a", false}, {"b", "[a-c]", true},
		{"b", "[!a-c]", false}, {"^", "[^a]", true}, {"]", "[]]", true}, {"a", "[!]]", true}, {"-", "[a-]", true},
		{"[a", "[a", true}, {"[]", "[]", true}, {"[!]", "[!]", true}, {`\a`, `\?`, true}, {"b", "[c-a]", false},
	} {
		if got := Fnmatch(c.name, c.pattern); got != c.want {
			t.Errorf("Fnmatch(%q, %q) = %v", c.name, c.pattern, got)
		}
	}
}
