package pycodec

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const (
	acePrefix    = "xn--"
	longestLabel = 63
)

// idna2003 comes as near as the library does to the first IDNA, which Python has: under it, ß is ss.
var idna2003 = idna.New(idna.MapForLookup(), idna.Transitional(true), idna.StrictDomainName(false),
	idna.CheckHyphens(false), idna.CheckJoiners(false))

var dots = strings.NewReplacer("\u3002", ".", "\uff0e", ".", "\uff61", ".")

func isWide(r rune) bool { return r >= utf8.RuneSelf }

// encodeIDNA leaves the labels that are ASCII as they are, upper case included.
func encodeIDNA(name string) (_ string, err error) {
	labels := strings.Split(dots.Replace(name), ".")
	for i, label := range labels {
		if strings.ContainsFunc(label, isWide) {
			if labels[i], err = idna2003.ToASCII(label); err != nil {
				return "", err
			}
		}
		if labels[i] == "" && i < len(labels)-1 || len(labels[i]) > longestLabel {
			return "", errors.New("a part of the name is empty, or longer than 63 characters")
		}
	}
	return strings.Join(labels, "."), nil
}

func decodeIDNA(name string) (_ string, err error) {
	if strings.ContainsFunc(name, isWide) {
		return "", errors.New("a name in IDNA must be ASCII")
	}
	labels := strings.Split(name, ".")
	for i, label := range labels {
		if rest, ok := strings.CutPrefix(label, acePrefix); ok {
			if labels[i], err = decodePunycode(rest); err != nil {
				return "", err
			}
		}
	}
	return strings.Join(labels, "."), nil
}

// The library offers Punycode only for the labels of a name. The code depends on where the ASCII characters are, and
// not on which they are, so a letter stands in for each, and dots cannot split the text.

func encodePunycode(text string) (string, error) {
	var ascii, masked strings.Builder
	for _, r := range text {
		if !isWide(r) {
			ascii.WriteRune(r)
			r = 'a'
		}
		masked.WriteRune(r)
	}
	if text != "" && ascii.Len() == len(text) {
		return text + "-", nil
	}
	label, err := idna.Punycode.ToASCII(masked.String())
	if err != nil {
		return "", err
	}
	return ascii.String() + strings.TrimPrefix(label, acePrefix)[ascii.Len():], nil
}

func decodePunycode(code string) (string, error) {
	end := max(strings.LastIndexByte(code, '-'), 0)
	ascii := code[:end]
	if code[end:] == "" || code[end:] == "-" {
		return ascii, nil
	}
	masked, err := idna.Punycode.ToUnicode(acePrefix + strings.Repeat("a", len(ascii)) + code[end:])
	if err != nil {
		return "", err
	}
	return strings.Map(func(r rune) rune {
		if !isWide(r) && ascii != "" {
			r, ascii = rune(ascii[0]), ascii[1:]
		}
		return r
	}, masked), nil
}
