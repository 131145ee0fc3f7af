package pyre

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomOf(r *rand.Rand, pieces []string, most int) (text string) {
	for range r.IntN(most) + 1 {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func TestWindowsFindWhatTheWholeTextHas(t *testing.T) {
	atoms := strings.Fields(`a b ab é x+ a* . .* .*? \s \s* \s+? \S+ \n \n+ [^a] [^b]* [^x]{0,3} ^ $ \A \Z \b \B (a|bx) (ab)? (a\n)+
		(?:b|\n\n) (\s*) (.)\1 (?=\s*b) (?!a\n) (?<=a\n) (?<!\n) | (?i:A) (?i:aBé) [aA]{2} (?s:.) (?s:.{2}) (?>a+) \nb (?(1)a|\n)`)
	letters := []string{"a", "b", "ab", "x", "A", "aBÉ", "é", "\xff", " ", "\n", "\n", "\n", "\n\n", "c\nc\nc\nc\nc\n"}
	usual := windowSize
	defer func() { windowSize = usual }()
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		re, err := Compile(randomOf(r, atoms, 4), Flags(r.IntN(2))*Multiline)
		if err != nil {
			continue
		}
		text := randomOf(r, letters, 150)
		spans := func(size int) (all string) {
			windowSize = size
			matches, _ := re.FindAll(text)
			for _, m := range matches {
				all += fmt.Sprint(m.spans)
			}
			return all
		}
		want := spans(len(text))
		if got := spans(1); got != want || want != "" && !re.MayMatch(text) {
			t.Fatalf("%s in %q: %s in windows, %s in the whole; needles %v", re, text, got, want, re.Needles())
		}
	}
}

func TestNeedles(t *testing.T) {
	for pattern, want := range map[string][]string{
		`.*ERROR`: {"ERROR"}, `^\s*#?\s*(Port)\b.*`: {"Port"}, `(alpha|omega)=\d`: {"alpha", "omega"}, `one\nthree`: {"three"},
		`(?i).*ERROR: \d`: {"error: "}, `(?i)password`: {"word"}, `a|\d`: nil, `(abc)?`: nil, `(?!abc)`: nil,
	} {
		re, _ := Compile(pattern, 0)
		if got := re.Needles().Texts; !slices.Equal(got, want) {
			t.Errorf("%s has the needles %q, want %q", pattern, got, want)
		}
	}
}
