package shellwords

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		"":                  nil,
		" a\tb\r\nc ":       {"a", "b", "c"},
		`a'b c'"d e"f`:      {"ab cd ef"},
		`'' ""`:             {"", ""},
		`"\$x \" \\" '\n'`:  {`\$x " \`, `\n`},
		"a\\ b \\\nc #d é ": {"a b", "\nc", "#d", "é"},
	} {
		if got, err := Split(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]error{`a "b`: ErrOpenQuote, `"b\"`: ErrOpenQuote, `'`: ErrOpenQuote, `a\`: ErrFinalBackslash} {
		if _, err := Split(text); !errors.Is(err, want) {
			t.Errorf("Split(%q) failed with %v; want %v", text, err, want)
		}
	}
}

func TestSplitComments(t *testing.T) {
	got, err := SplitComments("a '#b' c#d 'e\nf")
	if want := []string{"a", "#b", "c", "f"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestSplitUndoesJoin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.String()).Draw(t, "words")
		if got, err := SplitComments(Join(words)); err != nil || !slices.Equal(got, words) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
