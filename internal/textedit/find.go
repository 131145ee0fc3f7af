package textedit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// finder applies a pattern to the blocks of a text.
type finder struct {
	re      *pyre.Regexp
	matcher *pyre.Matcher
	in      abi.Unit
}

func newFinder(t Text, p *abi.Pattern) (*finder, error) {
	if p.In != abi.InText && p.In != abi.InLines && p.In != abi.InLineStarts {
		return nil, fmt.Errorf("a pattern cannot be applied in %q", p.In)
	}
	re, err := Compile(p)
	if err != nil {
		return nil, err
	}
	f := &finder{re: re, matcher: re.Matcher(), in: p.In}
	f.matcher.Interrupt = t.Interrupt
	return f, nil
}

// eachLine visits the matching lines that have a part of block[from:to], until visit returns false.
func (f *finder) eachLine(block string, from, to int, backward bool, visit func(start, end int) bool) error {
	if from >= to {
		return nil
	}
	l := linesOf(block)
	from, to = l.start(from), l.end(to-1)
	if !f.re.MayMatch(block[from:to]) {
		return nil
	}
	apply := f.matcher.Search
	if f.in == abi.InLineStarts {
		apply = f.matcher.Match
	}
	for from < to {
		start, end := from, to
		if backward {
			start = l.start(to - 1)
			to = start
		} else {
			end = l.end(from)
			from = end
		}
		match, err := apply(block[start:end])
		if err != nil || match != nil && !visit(start, end) {
			return err
		}
	}
	return nil
}

// Find returns where a query's match is, or nil, and with Quote its text. It may leave the end of t unread.
func Find(t Text, q *abi.Query) (found *abi.Span, quoted string, err error) {
	f, err := newFinder(t, &q.Pattern)
	if err != nil {
		return nil, "", err
	}
	err = t.blocks(q.In == abi.InText, func(block string, base int64) (bool, error) {
		start, end, matches, err := f.first(q, block, base)
		if matches {
			found = &abi.Span{Start: base + int64(start), End: base + int64(end)}
		}
		if matches && q.Quote && start >= 0 {
			quoted = strings.Clone(block[start:end])
		}
		passed := q.To != nil && *q.To <= base+int64(len(block))
		return !passed && (found == nil || q.Last), err
	})
	return found, quoted, err
}

// first answers a query for one block.
func (f *finder) first(q *abi.Query, block string, base int64) (start, end int, matches bool, err error) {
	from, to := clip(q.Stretch, block, base)
	if q.In != abi.InText {
		err = f.eachLine(block, from, to, q.Last, func(lineStart, lineEnd int) bool {
			start, end = lineStart, lineEnd
			matches = q.Except == nil || strings.TrimSuffix(block[start:end], "\n") != *q.Except
			return !matches
		})
		return start, end, matches, err
	}
	match, err := f.matcher.Search(block[from:to])
	if match == nil {
		return 0, 0, false, err
	}
	// The whole match comes first among those without a name.
	start, end = match.Span(slices.Index(f.re.GroupNames(), q.Group))
	if start < 0 {
		return start, end, true, nil
	}
	return from + start, from + end, true, nil
}
