package pycodec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The characters that have an escape of their own, and the letters of those escapes. Only the first four are written.
const shortCharacters, shortLetters = "\\\n\r\t\a\b\f\v'\"", `\nrtabfv'"`

// escape returns a character's number as Python writes it after a backslash.
func escape(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

func encodeEscapes(text string) (string, error) {
	var out strings.Builder
	for _, r := range text {
		switch short := strings.IndexRune(shortCharacters[:4], r); {
		case short >= 0:
			out.WriteString(`\` + shortLetters[short:short+1])
		case r < ' ' || r > '~':
			out.WriteString(escape(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String(), nil
}

func encodeRawEscapes(text string) (string, error) {
	var out strings.Builder
	for _, r := range text {
		if r > 0xff {
			out.WriteString(escape(r))
		} else {
			out.WriteByte(byte(r))
		}
	}
	return out.String(), nil
}

var escapeSyntax = regexp.MustCompile(`(?s)\\(?:[0-7]{1,3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.|$)`)

func decodeEscapes(data string) (string, error) { return replaceEscapes(data, unescape) }

func decodeRawEscapes(data string) (string, error) {
	return replaceEscapes(data, func(sequence string) (string, bool) {
		if strings.HasPrefix(sequence, `\u`) || strings.HasPrefix(sequence, `\U`) {
			return unescape(sequence)
		}
		return sequence, true
	})
}

// replaceEscapes reads data as Latin-1, as both codecs do, and replaces each backslash with what follows it.
func replaceEscapes(data string, meaning func(sequence string) (string, bool)) (text string, err error) {
	latin := make([]rune, len(data))
	for i := range latin {
		latin[i] = rune(data[i])
	}
	text = escapeSyntax.ReplaceAllStringFunc(string(latin), func(sequence string) string {
		char, ok := meaning(sequence)
		if !ok {
			err = fmt.Errorf("the escape %s is not complete, or not supported", sequence)
		}
		return char
	})
	return text, err
}

func unescape(sequence string) (string, bool) {
	if sequence == `\` {
		return "", false
	}
	digits, base := sequence[2:], 16
	switch letter := sequence[1]; {
	case letter == '\n':
		return "", true
	case letter >= '0' && letter <= '7':
		digits, base = sequence[1:], 8
	case strings.IndexByte("xuUN", letter) < 0:
		if short := strings.IndexByte(shortLetters, letter); short >= 0 {
			return shortCharacters[short : short+1], true
		}
		return sequence, true
	}
	n, err := strconv.ParseInt(digits, base, 32)
	return string(rune(n)), err == nil && utf8.ValidRune(rune(n))
}
