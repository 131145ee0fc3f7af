package keyvalue

import (
	"errors"
	"strings"
)

// word is a piece of text with the blanks that follow it.
type word struct{ text, after string }

var (
	errOpenQuote    = errors.New("a quote in these arguments is never closed")
	errOpenTemplate = errors.New("a {{, {% or {# in these arguments is never closed")
)

var closers = map[byte]string{'{': "}}", '%': "%}", '#': "#}"}

// split cuts text at the spaces and line ends outside quotes and templates. A backslash that stands alone joins its
// line to the next.
func split(text string) ([]word, error) {
	var words []word
	for start := skipBlanks(text, 0); start < len(text); {
		end, err := wordEnd(text, start)
		if err != nil {
			return nil, err
		}
		next := skipBlanks(text, end)
		w := word{text[start:end], text[end:next]}
		if w.text != `\` {
			words = append(words, w)
		} else if _, indent, _ := strings.Cut(w.after, "\n"); len(words) > 0 {
			words[len(words)-1].after += indent
		}
		start = next
	}
	return words, nil
}

func skipBlanks(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\n') {
		at++
	}
	return at
}

func wordEnd(text string, at int) (int, error) {
	var quote byte
	var open []string
	for ; at < len(text); at++ {
		c := text[at]
		switch {
		case (c == '"' || c == '\'') && (at == 0 || text[at-1] != '\\'):
			switch quote {
			case 0:
				quote = c
			case c:
				quote = 0
			}
		case c == '{' && at+1 < len(text) && closers[text[at+1]] != "":
			open = append(open, closers[text[at+1]])
			at++
		case len(open) > 0 && strings.HasPrefix(text[at:], open[len(open)-1]):
			open = open[:len(open)-1]
			at++
		case (c == ' ' || c == '\n') && quote == 0 && len(open) == 0:
			return at, nil
		}
	}
	if quote != 0 {
		return 0, errOpenQuote
	}
	if len(open) > 0 {
		return 0, errOpenTemplate
	}
	return at, nil
}

// FirstWord cuts text after its first word, which may hold quotes and templates.
func FirstWord(text string) (first, rest string) {
	start := skipBlanks(text, 0)
	end, err := wordEnd(text, start)
	if err != nil {
		end = len(text)
	}
	return text[start:end], text[skipBlanks(text, end):]
}
