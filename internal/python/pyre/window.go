package pyre

import (
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// windowSize is about how much of a long text is searched at once. Tests make it small.
var windowSize = 4 << 10

// window is a piece of a text that is searched alone. It answers for the matches that start from from up to limit, and
// spans from start to end so that those come out as they would in the whole.
type window struct{ start, from, limit, end int }

// each visits the first limit matches, or all of them if limit is zero.
func (re *Regexp) each(s string, limit int, visit func(*Match)) error {
	if limit < 0 {
		return nil
	}
	count, from := 0, 0
	counted := func(m *Match) bool {
		visit(m)
		_, from = m.Span(0)
		count++
		return count != limit
	}
	if len(s) <= windowSize {
		return re.eachIn(s, window{limit: len(s) + 1, end: len(s)}, counted)
	}
	shape := re.shape()
	needles := needleFinder{text: s, needles: shape.needles, next: make([]int, len(shape.needles.Texts))}
	for from <= len(s) && (limit == 0 || count < limit) {
		needle, found := needles.first(from)
		if !found {
			break
		}
		if shape.plain != "" && re.Groups() == 0 {
			counted(&Match{re: re, text: s, spans: [][2]int{{needle, needle + len(shape.plain)}}})
			continue
		}
		w := shape.windowAt(s, max(from, shape.before(s, needle)), needle)
		if err := re.eachIn(s, w, counted); err != nil {
			return err
		}
		from = max(from, w.limit)
	}
	return nil
}

// windowAt returns a window that starts to search at from, and goes on past the offset needle. It is at least as long
// as its margins, so that no text is gone through more than a few times.
func (s *shape) windowAt(text string, from, needle int) window {
	w := window{start: s.before(text, from), from: from}
	for w.end = max(needle, from+max(windowSize, from-w.start)); w.end < len(text); {
		distance := strings.IndexByte(text[w.end:], '\n')
		if distance < 0 {
			break
		}
		w.limit = w.end + distance + 1
		if w.end = s.after(text, w.limit); w.end < len(text) && w.end-w.limit <= w.limit-from {
			return w
		}
	}
	w.limit, w.end = len(text)+1, len(text)
	return w
}

// eachIn visits the matches that a window answers for, until visit returns false.
func (re *Regexp) eachIn(s string, w window, visit func(*Match) bool) error {
	in := newInput(s[w.start:w.end])
	defer in.release()
	// After an empty match the engine would skip a character, whereas Python first tries for a longer one there.
	how, from := anywhere, utf8.RuneCountInString(s[w.start:w.from])
	for resume := true; resume; {
		resume = false
		err := re.run(how, in, from, func(view regexp2.MatchView) bool {
			m := re.capture(in, view)
			m.moveInto(s, w.start)
			if m.spans[0][0] >= w.limit || !visit(m) {
				return false
			}
			start, length, _ := view.GroupRange(0)
			resume = length == 0 || how == advancing
			if how, from = anywhere, start+length; length == 0 {
				how = advancing
			}
			return !resume
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// moveInto makes a match in the part of text from an offset on a match in text.
func (m *Match) moveInto(text string, offset int) {
	m.text = text
	for i, span := range m.spans {
		if span[0] >= 0 {
			m.spans[i] = [2]int{span[0] + offset, span[1] + offset}
		}
	}
}

// needleFinder goes through a text once for each needle.
type needleFinder struct {
	text    string
	needles Needles
	// next holds where each was last found, or the text's length if it comes no more.
	next []int
}

// first returns the first offset of a needle from an offset on. Without needles, any offset may have a match.
func (f *needleFinder) first(from int) (at int, found bool) {
	if f.needles.Texts == nil {
		return from, true
	}
	at = len(f.text)
	for i, needle := range f.needles.Texts {
		if f.next[i] <= from {
			f.next[i] = len(f.text)
			if distance := f.needles.index(f.text[from:], needle); distance >= 0 {
				f.next[i] = from + distance
			}
		}
		at = min(at, f.next[i])
	}
	return at, at < len(f.text)
}
