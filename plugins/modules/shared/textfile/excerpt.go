package textfile

import (
	"errors"
	"iter"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// gap is the line that stands, in the text of an excerpt, for lines that have stayed on the target. It is not UTF-8,
// so it can be in no file that has an excerpt, nor in any argument.
const gap = "\xff\n"

// ExcerptText returns the lines of an excerpt, with one line for each gap.
func ExcerptText(excerpt *abi.Content) string {
	var text strings.Builder
	for _, part := range excerpt.Parts {
		if text.WriteString(part.Text); part.From != "" {
			text.WriteString(gap)
		}
	}
	return text.String()
}

// Gaps yields the start and the end of each gap's line in the text of an excerpt.
func Gaps(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for end := 0; ; {
			distance := strings.Index(text[end:], gap)
			if end += distance + len(gap); distance < 0 || !yield(end-len(gap), end) {
				return
			}
		}
	}
}

// rejoin returns the content that an excerpt's text stands for after an edit.
func rejoin(excerpt *abi.Content, text string) (*abi.Content, error) {
	joined := new(abi.Content)
	for _, part := range excerpt.Parts {
		if part.From == "" {
			continue
		}
		before, after, found := strings.Cut(text, gap)
		if !found {
			return nil, errors.New("the edit has reached lines that were not read")
		}
		joined.Parts, text = append(joined.Parts, abi.Part{Text: before}, part), after
	}
	joined.Parts = append(joined.Parts, abi.Part{Text: text})
	return joined, nil
}
