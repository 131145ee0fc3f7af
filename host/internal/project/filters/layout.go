package filters

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

func layoutFilters() table {
	return table{
		"center":   keepingMarkup(define(func(a *args) (any, error) { return pystr.Center(a.text(0), a.size(1), " "), nil }, "width", 80)),
		"indent":   keepingMarkup(define(indent, "width first blank", 4, false, false)),
		"truncate": takingMarks(define(truncate, "length killwords end leeway", 255, false, "...", nil)),
		"wordwrap": define(wordwrap, "width break_long_words wrapstring break_on_hyphens", 79, true, nil, true),
		"pprint":   unary(prettyPrint),
	}
}

// indentation returns an argument that is a string, or a number of spaces.
func (a *args) indentation(i int) string {
	if text, ok := value.AsString(a.values[i]); ok {
		return text
	}
	return strings.Repeat(" ", a.size(i))
}

func indent(a *args) (any, error) {
	margin, lines := a.indentation(1), pystr.SplitLines(a.str(0)+"\n", false)
	added := 0
	for i, line := range lines {
		if i == 0 && a.truth(2) || i > 0 && (line != "" || a.truth(3)) {
			if added += len(margin); added > value.MaxText {
				return nil, value.ErrTextTooLong
			}
			lines[i] = margin + line
		}
	}
	return strings.Join(lines, "\n"), nil
}

func truncate(a *args) (any, error) {
	text, limit, end := []rune(a.str(0)), a.integer(1), a.str(3)
	room, leeway := limit-utf8.RuneCountInString(end), a.integerOr(4, 5)
	switch {
	case room < 0 || limit < 0 || leeway < 0:
		return nil, errors.New("length must leave room for end, and leeway cannot be negative")
	case len(text)-leeway <= limit:
		return a.values[0], nil
	}
	kept := string(text[:room])
	if space := strings.LastIndexByte(kept, ' '); space >= 0 && !a.truth(2) {
		kept = kept[:space]
	}
	if _, ok := a.values[0].(value.Markup); ok {
		escaped, err := value.Escape(a.values[3])
		return value.Markup(kept) + escaped, err
	}
	return kept + end, nil
}

// Where a line may break: around white space, and also after a hyphen inside a word and around a dash.
const (
	spaceBreaks  = `[\t-\r ]+|[^\t-\r ]+`
	letter       = `[^\W\d]`
	beforeDash   = `(?<=[\w!"'&.,?])`
	dash         = `--+(?=\w)`
	innerHyphen  = `-(?:(?<=` + letter + `{2}-)|(?<=` + letter + `-` + letter + `-))(?=` + letter + `-?` + letter + `)`
	hyphenBreaks = `[\t-\r ]+|` + beforeDash + dash + `|[^\t-\r ]+?(?:` + innerHyphen + `|(?![^\t-\r ])|` + beforeDash + `(?=` + dash + `))`
)

func wordwrap(a *args) (any, error) {
	w := wrapper{width: a.integer(1), breakWords: a.truth(2), atHyphens: a.truth(4)}
	newline, breaks := "\n", spaceBreaks
	if a.given(3) {
		newline = a.str(3)
	}
	if w.atHyphens {
		breaks = hyphenBreaks
	}
	if w.width < 1 {
		return nil, errors.New("width must be at least 1")
	}
	var lines []string
	for _, paragraph := range pystr.SplitLines(a.str(0), false) {
		chunks, err := findAll(breaks, paragraph)
		if err != nil {
			return nil, err
		}
		wrapped := w.wrap(chunks)
		if lines = append(lines, wrapped...); len(wrapped) == 0 {
			lines = append(lines, "")
		}
	}
	return value.Join(lines, newline)
}

func findAll(pattern, text string) ([]string, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	matches, err := re.FindAll(text)
	found := make([]string, len(matches))
	for i, m := range matches {
		found[i], _ = m.Group(0)
	}
	return found, err
}

type wrapper struct {
	width                 int
	breakWords, atHyphens bool
}

func (w wrapper) wrap(chunks []string) (lines []string) {
	for len(chunks) > 0 {
		if len(lines) > 0 && pystr.Strip(chunks[0]) == "" {
			chunks = chunks[1:]
		}
		var line []string
		room := w.width
		for len(chunks) > 0 && utf8.RuneCountInString(chunks[0]) <= room {
			line, room, chunks = append(line, chunks[0]), room-utf8.RuneCountInString(chunks[0]), chunks[1:]
		}
		switch tooLong := len(chunks) > 0 && utf8.RuneCountInString(chunks[0]) > w.width; {
		case tooLong && w.breakWords:
			head := w.head(chunks[0], room)
			line, chunks[0] = append(line, head), chunks[0][len(head):]
		case tooLong && line == nil:
			line, chunks = chunks[:1], chunks[1:]
		}
		if len(line) > 0 && pystr.Strip(line[len(line)-1]) == "" {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, strings.Join(line, ""))
		}
	}
	return lines
}

// head returns as much of a long word as goes on a line with this much room.
func (w wrapper) head(word string, room int) string {
	for offset := range word {
		if room--; room < 0 {
			word = word[:offset]
			break
		}
	}
	if hyphen := strings.LastIndexByte(word, '-'); w.atHyphens && hyphen > 0 && strings.Trim(word[:hyphen], "-") != "" {
		return word[:hyphen+1]
	}
	return word
}

// prettyPrint splits a long string over lines. Ansible prints any other value on one.
func prettyPrint(v any) (string, error) {
	const width = 80
	text, isString := v.(string)
	fits := func(text string, room int) bool { return utf8.RuneCountInString(value.Repr(text)) <= room }
	if !isString || fits(text, width) {
		if err := value.Printable(v); err != nil {
			return "", err
		}
		return value.Repr(v), nil
	}
	var pieces []string
	lines := pystr.SplitLines(text, true)
	for i, line := range lines {
		words, err := findAll(`\S+\s*|\s+`, line)
		if err != nil {
			return "", err
		}
		piece := ""
		for j, word := range words {
			room := width - len("(")
			if i == len(lines)-1 && j == len(words)-1 {
				room -= len(")")
			}
			if piece != "" && !fits(piece+word, room) {
				pieces, piece = append(pieces, value.Repr(piece)), ""
			}
			piece += word
		}
		pieces = append(pieces, value.Repr(piece))
	}
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	return "(" + strings.Join(pieces, "\n ") + ")", nil
}
