package yamltext

import (
	"math"
	"strings"
)

// The forms of numbers and times are matched by hand, because the package regexp would add a quarter to the size of
// the callback that every run loads. The tests hold them against the regular expressions of YAML 1.1.

const (
	digits  = "0123456789"
	grouped = digits + "_"
	many    = math.MaxInt
)

// scanner reads a text from the left. Once something that it needs is missing, it has failed for good.
type scanner struct {
	rest   string
	failed bool
}

// take reads between least and most characters of a set.
func (s *scanner) take(set string, least, most int) string {
	size := min(len(s.rest)-len(strings.TrimLeft(s.rest, set)), most)
	taken := s.rest[:size]
	s.rest, s.failed = s.rest[size:], s.failed || size < least
	return taken
}

// skip reads one character of a set, if it is there.
func (s *scanner) skip(set string) bool { return s.take(set, 0, 1) != "" }

func (s *scanner) matched() bool { return !s.failed && s.rest == "" }

// sixtieths reads the places of a number in base 60, and reports whether there were any.
func (s *scanner) sixtieths() (found bool) {
	for ; s.skip(":"); found = true {
		place := s.take(digits, 1, 2)
		s.failed = s.failed || len(place) == 2 && place[0] > '5'
	}
	return found
}

func isInt(text string) bool {
	s := scanner{rest: text}
	switch s.skip("+-"); {
	case !s.skip("0"):
		s.take(digits, 1, 1)
		s.take(grouped, 0, many)
		s.sixtieths()
	case s.skip("b"):
		s.take("01_", 1, many)
	case s.skip("x"):
		s.take(grouped+"abcdefABCDEF", 1, many)
	default:
		s.take("01234567_", 0, many)
	}
	return s.matched()
}

func isFloat(text string) bool {
	s := scanner{rest: text}
	signed := s.skip("+-")
	switch s.rest {
	case ".inf", ".Inf", ".INF":
		return true
	case ".nan", ".NaN", ".NAN":
		return !signed
	}
	base60 := false
	if !signed && s.skip(".") {
		s.take(digits, 1, 1)
	} else {
		s.take(digits, 1, 1)
		s.take(grouped, 0, many)
		base60 = s.sixtieths()
		s.take(".", 1, 1)
	}
	if s.take(grouped, 0, many); !base60 && s.skip("eE") {
		s.take("+-", 1, 1)
		s.take(digits, 1, many)
	}
	return s.matched()
}

// TimeParts returns a timestamp's year, month, day, hour, minute, second and fraction, and its zone's sign, hours and
// minutes. A part that is absent is empty. It returns nil if text is no timestamp.
func TimeParts(text string) []string {
	s, parts := scanner{rest: text}, make([]string, 10)
	after := func(separator string, least int) string {
		s.take(separator, 1, 1)
		return s.take(digits, least, 2)
	}
	parts[0], parts[1], parts[2] = s.take(digits, 4, 4), after("-", 1), after("-", 1)
	if s.skip("Tt") || s.take(" \t", 0, many) != "" {
		parts[3], parts[4], parts[5] = s.take(digits, 1, 2), after(":", 2), after(":", 2)
		if s.skip(".") {
			parts[6] = s.take(digits, 0, many)
		}
		if s.rest != "" {
			if s.take(" \t", 0, many); !s.skip("Z") {
				parts[7], parts[8] = s.take("+-", 1, 1), s.take(digits, 1, 2)
				if s.rest != "" {
					parts[9] = after(":", 2)
				}
			}
		}
	}
	if !s.matched() {
		return nil
	}
	return parts
}
