package textedit

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/playwarden/playwarden/abi"
)

const (
	// pythonChunk is how much Python decodes at once. It sees the lines before the chunk with an invalid byte.
	pythonChunk = 8 << 10
	chunkSize   = 16 * pythonChunk
	// maxWhole bounds a text that is needed whole.
	maxWhole, maxLine = 1 << 30, 128 << 20
)

var (
	errInvalid  = &abi.Error{Code: abi.CodeEncoding, Message: "the content is not valid in its encoding"}
	errTooLarge = &abi.Error{Code: abi.CodeTooLarge, Message: "the file is larger than 1 GiB, the most that is searched whole"}
	errLongLine = &abi.Error{Code: abi.CodeTooLarge, Message: "the file has a line of more than 128 MiB"}
)

// Reader decodes a file into blocks.
type Reader struct {
	// Size is that of the text so far.
	Size int64

	in       io.Reader
	expected int64
	unix     bool
	// charset is nil for UTF-8.
	charset []rune
	// raw holds a chunk, after the bytes that start a character which the last one has cut.
	raw, widened []byte
	cut          int
	afterCR      bool
	// text[given:] has yet to be returned.
	text  []byte
	given int
	// err is io.EOF at the end.
	err error
}

// NewReader returns a reader of about so many bytes.
func NewReader(in io.Reader, size int64, d abi.Decoding) (*Reader, error) {
	r := &Reader{in: in, expected: size, unix: d.Unix}
	r.raw = make([]byte, utf8.UTFMax+min(chunkSize, size/pythonChunk*pythonChunk+pythonChunk))
	if d.Charset != "" {
		r.charset = []rune(d.Charset)
		if len(r.charset) != 256 {
			return nil, errors.New("a charset must have 256 characters")
		}
	}
	return r, nil
}

// Next is for Text.
func (r *Reader) Next(all bool) (string, error) {
	r.text, r.given = r.text[:copy(r.text, r.text[r.given:])], 0
	if all && r.err == nil {
		if r.expected > maxWhole {
			return "", errTooLarge
		}
		r.text = slices.Grow(r.text, int(r.expected))
	}
	for r.err == nil && (all || r.given == 0) {
		from := len(r.text)
		if all && from > maxWhole {
			return "", errTooLarge
		}
		if !all && from > maxLine {
			return "", errLongLine
		}
		r.err = r.fill()
		if lineFeed := bytes.LastIndexByte(r.text[from:], '\n'); lineFeed >= 0 && !all {
			r.given = from + lineFeed + 1
		}
	}
	if errors.Is(r.err, io.EOF) {
		r.given = len(r.text)
	} else if r.given == 0 {
		return "", r.err
	}
	r.Size += int64(r.given)
	// A copy would double the memory for a whole text.
	return unsafe.String(unsafe.SliceData(r.text), r.given), nil
}

// Release ends the use of the reader, and returns how many bytes of memory it had for the text.
func (r *Reader) Release() (size int) {
	size, r.text = cap(r.text), nil
	return size
}

// fill adds a chunk to the text.
func (r *Reader) fill() error {
	n, err := io.ReadFull(r.in, r.raw[r.cut:][:len(r.raw)-utf8.UTFMax])
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	chunk := r.raw[:r.cut+n]
	decoded, invalid := r.decode(chunk, err != nil)
	if invalid >= 0 {
		decoded, _ = r.decode(chunk[:r.cut+max(invalid-r.cut, 0)/pythonChunk*pythonChunk], false)
		err = errInvalid
	}
	r.add(decoded)
	if r.charset == nil && err == nil {
		r.cut = copy(r.raw, chunk[len(decoded):])
	}
	return err
}

// decode returns a chunk in UTF-8, and the offset of its first invalid byte, or -1. Unless the chunk is the last, a
// character that it cuts is left out.
func (r *Reader) decode(chunk []byte, isLast bool) (decoded []byte, invalid int) {
	if r.charset != nil {
		r.widened = r.widened[:0]
		for i, c := range chunk {
			if r.charset[c] == utf8.RuneError {
				return nil, i
			}
			r.widened = utf8.AppendRune(r.widened, r.charset[c])
		}
		return r.widened, -1
	}
	for i := len(chunk) - 1; !isLast && i >= max(len(chunk)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(chunk[i]) {
			if !utf8.FullRune(chunk[i:]) {
				chunk = chunk[:i]
			}
			break
		}
	}
	if utf8.Valid(chunk) {
		return chunk, -1
	}
	for {
		c, size := utf8.DecodeRune(chunk[invalid:])
		if c == utf8.RuneError && size == 1 {
			return nil, invalid
		}
		invalid += size
	}
}

func (r *Reader) add(decoded []byte) {
	for len(decoded) > 0 && r.unix {
		if r.afterCR && decoded[0] == '\n' {
			decoded = decoded[1:]
		}
		var line []byte
		line, decoded, r.afterCR = bytes.Cut(decoded, []byte{'\r'})
		r.text = append(r.text, line...)
		if r.afterCR {
			r.text = append(r.text, '\n')
		}
	}
	r.text = append(r.text, decoded...)
}
