package yaml

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// decode returns a file's bytes as UTF-8 without a byte order mark, and keeps them for messages to quote.
func (b *builder) decode(data []byte) (string, error) {
	const saveAsUTF8 = "save the file as UTF-8"
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		var err error
		if data, err = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err != nil {
			return "", diag.Errorf(diag.Pos{File: b.file}, "the file is broken UTF-16").WithHint(saveAsUTF8)
		}
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", diag.Errorf(b.posAt(text, at), "the file holds a NUL byte, so it is binary or UTF-16").WithHint(saveAsUTF8)
	}
	if !utf8.ValidString(text) {
		return "", diag.Errorf(b.posAt(text, firstInvalid(text)), "the text is not valid UTF-8").WithHint(saveAsUTF8)
	}
	if !b.HideSource {
		b.file.Text = text
	}
	return text, nil
}

func firstInvalid(text string) int {
	for at, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
			return at
		}
	}
	return len(text)
}

// posAt returns the position of a byte.
func (b *builder) posAt(text string, offset int) diag.Pos {
	before := text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return diag.Pos{File: b.file, Line: int32(strings.Count(before, "\n") + 1), Col: int32(utf8.RuneCountInString(line) + 1)}
}

// printable reports whether YAML allows a character to be written as itself.
func printable(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || r >= ' ' && r <= '~' || r == 0x85 ||
		r >= 0xa0 && r <= 0xd7ff || r >= 0xe000 && r <= 0xfffd || r >= 0x10000
}
