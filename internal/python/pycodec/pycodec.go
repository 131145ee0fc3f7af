// Package pycodec is Python's str.encode and bytes.decode: the character sets of the package charset, the codecs that
// spell text in ASCII, and the handlers of errors. It is apart from charset so that plugins do not carry IDNA's tables.
package pycodec

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/internal/python/charset"
)

// spellings holds the codecs that are no character set. They are always strict.
var spellings = map[string]struct{ encode, decode func(string) (string, error) }{
	"idna":             {encodeIDNA, decodeIDNA},
	"punycode":         {encodePunycode, decodePunycode},
	"unicodeescape":    {encodeEscapes, decodeEscapes},
	"rawunicodeescape": {encodeRawEscapes, decodeRawEscapes},
	"utf7":             {encodeUTF7, decodeUTF7},
}

// Encode returns the bytes of text in an encoding. onError is Python's argument errors, such as strict or replace.
func Encode(text, encoding, onError string) (string, error) {
	if spelling, ok := spellings[charset.Key(encoding)]; ok {
		return spelling.encode(text)
	}
	to, err := charset.Find(encoding)
	if err != nil {
		return "", err
	}
	data, err := to.Encode(text)
	if err == nil {
		return string(data), nil
	}
	var fitting strings.Builder
	for _, r := range text {
		char := string(r)
		if _, unfit := to.Encode(char); unfit != nil {
			if char, err = standIn(r, encoding, onError); err != nil {
				return "", err
			}
		}
		fitting.WriteString(char)
	}
	data, err = to.Encode(fitting.String())
	return string(data), err
}

// standIn returns what is written for a character that an encoding lacks.
func standIn(r rune, encoding, onError string) (string, error) {
	switch onError {
	case "ignore":
		return "", nil
	case "replace":
		return "?", nil
	case "xmlcharrefreplace":
		return fmt.Sprintf("&#%d;", r), nil
	case "backslashreplace":
		return escape(r), nil
	case "strict", "surrogateescape", "surrogatepass":
		return "", fmt.Errorf("%+q is not valid in the encoding %s", r, encoding)
	}
	return "", fmt.Errorf("errors=%q is not supported", onError)
}

// Decode returns the text that data holds in an encoding. onError is as for Encode.
func Decode(data, encoding, onError string) (string, error) {
	if spelling, ok := spellings[charset.Key(encoding)]; ok {
		return spelling.decode(data)
	}
	if key := charset.Key(encoding); (key == "utf16" || key == "utf32") && !hasByteOrderMark(data) {
		encoding += "-le"
	}
	from, err := charset.Find(encoding)
	if err != nil {
		return "", err
	}
	text, err := from.Decode([]byte(data))
	switch {
	case err == nil || onError == "strict":
		return text, err
	case from.IsASCII() || from.IsUTF8() && onError != "replace":
		return mendBytes(data, from.IsASCII(), onError)
	case onError == "replace":
		return from.DecodeLossy([]byte(data))
	case onError == "ignore":
		text, err = from.DecodeLossy([]byte(data))
		return strings.ReplaceAll(text, "\uFFFD", ""), err
	}
	return "", fmt.Errorf("%w, and errors=%q is not supported for it", err, onError)
}

func hasByteOrderMark(data string) bool {
	return strings.HasPrefix(data, "\xff\xfe") || strings.HasPrefix(data, "\xfe\xff") || strings.HasPrefix(data, "\x00\x00\xfe\xff")
}

// mendBytes handles each byte that is not valid UTF-8, or not ASCII.
func mendBytes(data string, ascii bool, onError string) (string, error) {
	var text strings.Builder
	var size int
	for ; data != ""; data = data[size:] {
		_, size = utf8.DecodeRuneInString(data)
		if data[0] < utf8.RuneSelf || size > 1 && !ascii {
			text.WriteString(data[:size])
			continue
		}
		size = 1
		switch onError {
		case "ignore":
		case "replace":
			text.WriteRune(utf8.RuneError)
		case "backslashreplace":
			text.WriteString(escape(rune(data[0])))
		case "surrogateescape": // a string here holds such a byte as it is
			text.WriteByte(data[0])
		default:
			return "", fmt.Errorf("the byte %#x is not valid, and errors=%q is not supported", data[0], onError)
		}
	}
	return text.String(), nil
}
