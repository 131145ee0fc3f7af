// Package textedit searches and edits a text as the ABI's Query and Edit say. The target uses it for a large file, and a
// module for one that it has read, so both come out alike.
package textedit

import (
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// Text is a text that is gone through once.
type Text struct {
	// Next returns the next block of whole lines, or with all the rest. At the end that is empty. A block lasts only until
	// the next call.
	Next func(all bool) (string, error)
	// Interrupt is as for pyre.Matcher.
	Interrupt func() error
	// MaxGrowth bounds what an edit adds.
	MaxGrowth int64
}

// Held returns a text that is in memory.
func Held(text string) Text {
	return Text{MaxGrowth: 64 << 20, Next: func(bool) (block string, err error) {
		block, text = text, ""
		return block, nil
	}}
}

// blocks visits each block with its offset, until visit returns false. An empty text is one empty block.
func (t Text) blocks(all bool, visit func(block string, base int64) (more bool, err error)) error {
	for base := int64(0); ; {
		block, err := t.Next(all)
		if err != nil || block == "" && base > 0 {
			return err
		}
		more, err := visit(block, base)
		if err != nil || !more || block == "" {
			return err
		}
		base += int64(len(block))
	}
}

// Compile reads a pattern.
func Compile(p *abi.Pattern) (*pyre.Regexp, error) {
	var flags pyre.Flags
	if p.Multiline {
		flags |= pyre.Multiline
	}
	if p.DotAll {
		flags |= pyre.DotAll
	}
	return pyre.Compile(p.Regexp, flags)
}

// within returns an offset of the text as one of the block at base, or the nearer end of that.
func within(offset int64, block string, base int64) int {
	return int(min(max(offset, base)-base, int64(len(block))))
}

// clip returns the part of a stretch that lies in the block at base.
func clip(s abi.Stretch, block string, base int64) (from, to int) {
	from, to = within(s.From, block, base), len(block)
	if s.To != nil {
		to = max(from, within(*s.To, block, base))
	}
	return from, to
}

// lines finds the ends of the lines in a block.
type lines struct {
	block string
	// hasCR selects the slower way.
	hasCR bool
}

func linesOf(block string) lines { return lines{block, strings.IndexByte(block, '\r') >= 0} }

// end returns where the line with the byte at an offset ends.
func (l lines) end(at int) int {
	var distance int
	if l.hasCR {
		distance = strings.IndexAny(l.block[at:], "\r\n")
	} else {
		distance = strings.IndexByte(l.block[at:], '\n')
	}
	switch {
	case distance < 0:
		return len(l.block)
	case strings.HasPrefix(l.block[at+distance:], "\r\n"):
		return at + distance + 2
	}
	return at + distance + 1
}

// start returns where the line with the byte at an offset starts.
func (l lines) start(at int) int {
	if !l.hasCR {
		return strings.LastIndexByte(l.block[:at], '\n') + 1
	}
	if at > 0 && strings.HasPrefix(l.block[at-1:], "\r\n") {
		at--
	}
	return strings.LastIndexAny(l.block[:at], "\r\n") + 1
}
