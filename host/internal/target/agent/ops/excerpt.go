package ops

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
)

const (
	// leastExcerpted is the size of the smallest file that is worth searching here.
	leastExcerpted = 32 << 10
	// maxExcerpt bounds an excerpt's text, with a little for each part, so that it fits a reply however it is escaped.
	maxExcerpt = 2 << 20
	// maxBlock bounds the memory for a file of very long lines.
	maxBlock = 1 << 20
)

// readOrSearch answers a Read.
func (c *batchRun) readOrSearch(op *abi.Read, reply *abi.Reply) (err error) {
	if op.Search != nil && op.Offset == 0 && op.Length == 0 {
		reply.File = c.excerpt(op.Path, op.Search)
	}
	if reply.File == nil {
		reply.Data, err = c.read(op)
	}
	return err
}

// excerpt returns nil for a file that has to be read as usual. That reading also reports any error.
func (c *batchRun) excerpt(path string, search *abi.Search) *abi.File {
	info, err := os.Stat(c.abs(path))
	if err != nil || !info.Mode().IsRegular() || info.Size() < leastExcerpted {
		return nil
	}
	wanted, valid := newSought(search)
	if !valid {
		return nil
	}
	file, err := Open(c.Dir, path)
	if err != nil {
		return nil
	}
	defer file.Close()

	// The file is taken in blocks of lines. One is kept if it, or one beside it, has a needle.
	e := excerptBuilder{path: path, room: min(maxExcerpt, int(info.Size()/2))}
	lines := bufio.NewReaderSize(file, 64<<10)
	var previous, block []byte
	keepPrevious, previousHit := false, true
	for c.ctx.Err() == nil && e.room >= 0 {
		block, err = readBlock(lines, block[:0])
		if err != nil || !utf8.Valid(block) || bytes.IndexByte(block, '\r') >= 0 {
			return nil
		}
		hit := wanted.isIn(block)
		e.add(previous, keepPrevious || hit || len(block) == 0)
		if len(block) == 0 && e.room >= 0 {
			e.endText()
			return &abi.File{Path: path, Type: abi.Regular, Size: e.offset, Excerpt: &abi.Content{Parts: e.parts}}
		}
		previous, block, keepPrevious, previousHit = block, previous, hit || previousHit, hit
	}
	return nil
}

// sought is a Search, ready for use.
type sought struct {
	needles [][]byte
	anyCase bool
	// lines have a line feed on each side.
	lines [][]byte
	// scratch holds a block in the form that is being searched.
	scratch []byte
}

func newSought(search *abi.Search) (s *sought, valid bool) {
	s = &sought{anyCase: search.AnyCase}
	for _, needle := range search.Needles {
		s.needles = append(s.needles, s.fold([]byte(needle)))
	}
	for _, line := range search.Lines {
		s.lines = append(s.lines, []byte("\n"+line+"\n"))
	}
	hasLineFeed := strings.Contains(strings.Join(slices.Concat(search.Needles, search.Lines), ""), "\n")
	return s, !hasLineFeed && !slices.Contains(search.Needles, "")
}

// fold lowers the ASCII letters of text in place, if their case does not matter.
func (s *sought) fold(text []byte) []byte {
	for i := 0; s.anyCase && i < len(text); i++ {
		if 'A' <= text[i] && text[i] <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	return text
}

func (s *sought) isIn(block []byte) bool {
	s.scratch = append(append(s.scratch[:0], '\n'), block...)
	if !bytes.HasSuffix(s.scratch, []byte("\n")) {
		s.scratch = append(s.scratch, '\n')
	}
	has := func(text []byte) bool { return bytes.Contains(s.scratch, text) }
	if slices.ContainsFunc(s.lines, has) {
		return true
	}
	s.fold(s.scratch)
	return slices.ContainsFunc(s.needles, has)
}

// isExcerptOf reports whether a reply's excerpt names no other file than the one that was read.
func isExcerptOf(path string, excerpt *abi.Content) bool {
	return excerpt != nil && !slices.ContainsFunc(excerpt.Parts, func(part abi.Part) bool {
		return part.From != "" && rawtext.Unescape(part.From) != rawtext.Unescape(path)
	})
}

var errLongLines = errors.New("the lines are too long")

// readBlock appends the next lines to block. At the end of the file there are fewer, or none.
func readBlock(in *bufio.Reader, block []byte) ([]byte, error) {
	for count := 0; count < abi.ExcerptContext; {
		line, err := in.ReadSlice('\n')
		block = append(block, line...)
		switch {
		case len(block) > maxBlock:
			return nil, errLongLines
		case err == nil:
			count++
		case errors.Is(err, io.EOF):
			return block, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
	return block, nil
}

// excerptBuilder merges blocks into parts, of which the kept ones and the others take turns.
type excerptBuilder struct {
	path   string
	parts  []abi.Part
	text   []byte
	offset int64
	room   int
}

func (e *excerptBuilder) add(block []byte, keep bool) {
	switch {
	case len(block) == 0:
	case keep:
		e.text, e.room = append(e.text, block...), e.room-len(block)
	default:
		if len(e.text) > 0 { // The first block is kept, so every gap follows a text.
			e.endText()
			e.parts = append(e.parts, abi.Part{From: e.path, Offset: e.offset, CRC32: new(uint32)})
			e.room -= len(e.path) + 64
		}
		gap := &e.parts[len(e.parts)-1]
		gap.Length += int64(len(block))
		*gap.CRC32 = crc32.Update(*gap.CRC32, crc32.IEEETable, block)
	}
	e.offset += int64(len(block))
}

func (e *excerptBuilder) endText() {
	e.parts, e.text = append(e.parts, abi.Part{Text: string(e.text)}), e.text[:0]
}
