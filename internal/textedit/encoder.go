package textedit

import (
	"bufio"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
)

var errUnfit = &abi.Error{Code: abi.CodeEncoding, Message: "the text has a character that its encoding cannot hold"}

// encoder writes texts of whole characters in a charset of single bytes.
type encoder struct {
	out *bufio.Writer
	// bytes has, at each character, one more than its byte.
	bytes []uint16
}

// Encoding returns a writer that undoes a decoding's Charset.
func Encoding(out *bufio.Writer, d abi.Decoding) Writer {
	if d.Charset == "" {
		return out
	}
	e := &encoder{out: out}
	for i, r := range []rune(d.Charset) {
		if r != utf8.RuneError {
			e.bytes = append(e.bytes, make([]uint16, max(int(r)+1-len(e.bytes), 0))...)
			e.bytes[r] = uint16(i) + 1
		}
	}
	return e
}

func (e *encoder) Write(text []byte) (int, error) { return e.WriteString(string(text)) }

func (e *encoder) WriteString(text string) (int, error) {
	for i, r := range text {
		if int(r) >= len(e.bytes) || e.bytes[r] == 0 {
			return i, errUnfit
		}
		if err := e.out.WriteByte(byte(e.bytes[r] - 1)); err != nil {
			return i, err
		}
	}
	return len(text), nil
}
