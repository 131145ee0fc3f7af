package textedit

import (
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// Preview tells what an edit would make of a text, and how many replacements that takes.
func Preview(t Text, op *abi.Preview) (info *abi.TextInfo, count int, err error) {
	e, err := newEditor(t, &op.Edit)
	if err != nil {
		return nil, 0, err
	}
	text, err := t.Next(true)
	if err != nil {
		return nil, 0, err
	}
	info = new(abi.TextInfo)
	shown := excerpter{info: info, text: text, line: 1}
	// Replacements may undo each other, so the new text is compared as a whole. Rest is what it has yet to equal.
	rest, copied := text, 0
	err = e.replacements(text, 0, func(start, end int, with []byte) bool {
		if !info.Differs {
			var keptSame, withSame bool
			rest, keptSame = strings.CutPrefix(rest, text[copied:start])
			rest, withSame = strings.CutPrefix(rest, string(with))
			info.Differs, copied = !keptSame || !withSame, end
		}
		if op.Excerpts && !info.More && text[start:end] != string(with) {
			shown.add(start, end, with)
		}
		return !op.Brief || !info.Differs
	})
	info.Differs = info.Differs || rest != text[copied:]
	shown.close(len(text))
	return info, e.count, err
}

const (
	contextLines = 3
	// After so many excerpts or bytes, no further line's changes are added.
	maxExcerpts, enoughBytes = 100, 64 << 10
	// maxExcerpt leaves out a change that would not fit a reply.
	maxExcerpt = 1 << 20
)

// excerpter gathers replacements, which come in order, into excerpts.
type excerpter struct {
	info *abi.TextInfo
	text string
	size int
	// The latest excerpt starts at the offset start, in this line. While it is open, after has it up to the offset copied.
	start, line, copied int
	open                bool
	after               []byte
}

func (x *excerpter) add(start, end int, with []byte) {
	if x.open {
		// Counting only within the gap keeps many changes in one long line from taking long.
		apart := strings.Count(x.text[x.copied:start], "\n")
		full := x.size+max(len(x.after), x.copied-x.start) > enoughBytes
		startsLine := apart > 0 || start > 0 && x.text[start-1] == '\n'
		if apart > 2*contextLines+1 || full && startsLine {
			x.close(linesBack(x.text, start, 0))
		}
	}
	if !x.open {
		if x.size > enoughBytes || len(x.info.Excerpts) == maxExcerpts {
			x.info.More = true
			return
		}
		first := linesBack(x.text, start, contextLines)
		x.line += strings.Count(x.text[x.start:first], "\n")
		x.start, x.copied, x.open, x.after = first, first, true, x.after[:0]
	}
	if end-x.start > maxExcerpt || len(x.after)+len(with) > maxExcerpt {
		x.open, x.info.More = false, true
		return
	}
	x.after = append(append(x.after, x.text[x.copied:start]...), with...)
	x.copied = end
}

// close ends the open excerpt, if there is one, at the offset limit at the latest.
func (x *excerpter) close(limit int) {
	if !x.open {
		return
	}
	x.open = false
	end := x.copied
	for range contextLines + 1 {
		line, _, _ := strings.Cut(x.text[end:limit], "\n")
		end = min(end+len(line)+1, limit)
	}
	if end-x.start > maxExcerpt {
		x.info.More = true
		return
	}
	excerpt := abi.Excerpt{Line: x.line, Before: strings.Clone(x.text[x.start:end]), After: string(x.after) + x.text[x.copied:end]}
	x.info.Excerpts = append(x.info.Excerpts, excerpt)
	x.size += max(len(excerpt.Before), len(excerpt.After))
}

// linesBack returns the start of the line that is so many before the one with an offset.
func linesBack(text string, at, count int) int {
	for range count + 1 {
		at = strings.LastIndexByte(text[:at], '\n')
		if at < 0 {
			break
		}
	}
	return at + 1
}
