// Package pyformat fills Python's format strings: those of the % operator and those of str.format.
package pyformat

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// maxWidth bounds a width and a precision, so that a slip cannot fill the memory.
const maxWidth = 1_000_000

var errTooWide = errors.New("a format's width or precision is too large")

// spec says how to write one value.
type spec struct {
	fill  string
	align byte // one of < > ^ =, or 0
	sign  string
	// alternate asks for the prefix of a base, or for a decimal point that is always there.
	alternate bool
	width     int
	group     string
	precision int // negative if there is none
	verb      byte
}

var specSyntax = regexp.MustCompile(`^(?s)(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d*)([,_])?(?:\.(\d+))?([a-zA-Z%])?$`)

// Spec is Python's format(v, text).
func Spec(v any, text string) (string, error) {
	if err := value.Printable(v); err != nil {
		return "", err
	}
	if text == "" {
		return value.Str(v), nil
	}
	if moment, ok := v.(value.Time); ok {
		return value.Strftime(moment, text), nil
	}
	word, isText := value.AsString(v)
	s, err := parseSpec(text, !isText)
	if err != nil {
		return "", err
	}
	n := integer(v)
	f, isFloat := float(v)
	switch {
	case isText && s.is("\x00s") && s.sign == "" && s.group == "" && s.align != '=' && !s.alternate:
		return s.text(word), nil
	case n != nil && s.is("\x00dnboxX") && s.precision < 0 && (s.group != "," || s.is("\x00d")):
		return s.integer(n), nil
	case n != nil && s.verb == 'c':
		char, err := character(n)
		return s.pad("", char, '>'), err
	case isFloat && (s.is("eEfFgG%") || n == nil && s.is("\x00n")):
		return s.float(f), nil
	}
	return "", fmt.Errorf("the format %q does not suit a value of the type %s", text, value.TypeName(v))
}

func parseSpec(text string, numeric bool) (spec, error) {
	m := specSyntax.FindStringSubmatch(text)
	if m == nil {
		return spec{}, fmt.Errorf("%q is not a format", text)
	}
	s := spec{fill: m[1], align: (m[2] + "\x00")[0], sign: m[3], alternate: m[4] != "", group: m[7], verb: (m[9] + "\x00")[0]}
	if m[5] != "" {
		if s.fill = cmp.Or(s.fill, "0"); numeric {
			s.align = cmp.Or(s.align, '=')
		}
	}
	s.width, _ = strconv.Atoi(m[6]) // too many digits give the largest int
	s.precision, _ = strconv.Atoi(cmp.Or(m[8], "-1"))
	if s.width > maxWidth || s.precision > maxWidth {
		return spec{}, errTooWide
	}
	return s, nil
}

func (s spec) is(verbs string) bool { return strings.IndexByte(verbs, s.verb) >= 0 }

// integer returns a whole number, or nil for any other value.
func integer(v any) *big.Int {
	switch v := v.(type) {
	case int:
		return big.NewInt(int64(v))
	case *big.Int:
		return v
	case bool:
		if v {
			return big.NewInt(1)
		}
		return new(big.Int)
	}
	return nil
}

func float(v any) (float64, bool) {
	if n := integer(v); n != nil {
		f, _ := n.Float64()
		return f, !math.IsInf(f, 0)
	}
	f, ok := v.(float64)
	return f, ok
}

func character(n *big.Int) (string, error) {
	if !n.IsInt64() || n.Sign() < 0 || n.Int64() > unicode.MaxRune {
		return "", fmt.Errorf("no character has the number %s", n)
	}
	return string(rune(n.Int64())), nil
}

func (s spec) text(text string) string {
	if s.precision >= 0 && utf8.RuneCountInString(text) > s.precision {
		text = string([]rune(text)[:s.precision])
	}
	return s.pad("", text, '<')
}

// pad fills prefix and text up to the width.
func (s spec) pad(prefix, text string, align byte) string {
	room := max(s.width-len(prefix)-utf8.RuneCountInString(text), 0)
	fill := func(n int) string { return strings.Repeat(cmp.Or(s.fill, " "), n) }
	switch cmp.Or(s.align, align) {
	case '<':
		return prefix + text + fill(room)
	case '^':
		return fill(room/2) + prefix + text + fill(room-room/2)
	case '=':
		return prefix + fill(room) + text
	}
	return fill(room) + prefix + text
}

func (s spec) integer(n *big.Int) string {
	base, prefix, groupSize := 10, "", 3
	if i := strings.IndexByte("boxX", s.verb); i >= 0 {
		if base, groupSize = [...]int{2, 8, 16, 16}[i], 4; s.alternate {
			prefix = "0" + string(s.verb)
		}
	}
	digits := strings.TrimPrefix(n.Text(base), "-")
	if s.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	digits = strings.Repeat("0", max(s.precision-len(digits), 0)) + digits
	return s.number(n.Sign() < 0, prefix, digits, "", groupSize)
}

// number puts a number together from its whole digits and what follows them.
func (s spec) number(negative bool, prefix, digits, rest string, groupSize int) string {
	if negative {
		prefix = "-" + prefix
	} else if s.sign != "-" {
		prefix = s.sign + prefix
	}
	if s.group == "" || digits == "" {
		return s.pad(prefix, digits+rest, '>')
	}
	count := len(digits)
	for s.fill == "0" && s.align == '=' && len(prefix)+count+(count-1)/groupSize+len(rest) < s.width {
		count++
	}
	var grouped strings.Builder
	for i, digit := range strings.Repeat("0", count-len(digits)) + digits {
		if i > 0 && (count-i)%groupSize == 0 {
			grouped.WriteString(s.group)
		}
		grouped.WriteRune(digit)
	}
	return s.pad(prefix, grouped.String()+rest, '>')
}

func (s spec) float(f float64) string {
	text := s.magnitude(math.Abs(f))
	if s.verb == '%' {
		text += "%"
	}
	if s.is("EFG") {
		text = strings.ToUpper(text)
	}
	rest := strings.TrimLeft(text, "0123456789")
	digits := text[:len(text)-len(rest)]
	if s.alternate && digits != "" && !strings.HasPrefix(rest, ".") {
		rest = "." + rest
	}
	return s.number(math.Signbit(f) && !math.IsNaN(f), "", digits, rest, 3)
}

func (s spec) magnitude(f float64) string {
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch {
	case math.IsInf(f, 0) || math.IsNaN(f) || s.verb == 0 && s.precision < 0:
		return value.Str(f)
	case s.is("eE"):
		return strconv.FormatFloat(f, 'e', precision, 64)
	case s.is("fF"):
		return strconv.FormatFloat(f, 'f', precision, 64)
	case s.verb == '%':
		return strconv.FormatFloat(f*100, 'f', precision, 64)
	}
	return s.general(f, max(precision, 1))
}

// general writes significant digits, with an exponent only for a very large or small number.
func (s spec) general(f float64, digits int) string {
	text, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	limit := digits
	if s.verb == 0 { // it keeps a digit after the point
		limit--
	}
	if exponent = "e" + exponent; -4 <= power && power < limit {
		text, exponent = strconv.FormatFloat(f, 'f', digits-1-power, 64), ""
	}
	if !s.alternate && strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if s.verb == 0 && exponent == "" && !strings.Contains(text, ".") {
		text += ".0"
	}
	return text + exponent
}

// convert applies str, repr or ascii, by their first letter.
func convert(v any, how byte) (string, error) {
	if err := value.Printable(v); err != nil {
		return "", err
	}
	switch how {
	case 's':
		return value.Str(v), nil
	case 'r':
		return value.Repr(v), nil
	}
	var out strings.Builder
	for _, r := range value.Repr(v) {
		switch {
		case r < utf8.RuneSelf:
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return out.String(), nil
}
