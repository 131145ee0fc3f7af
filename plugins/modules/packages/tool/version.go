package tool

import (
	"cmp"
	"strings"
)

// Digits are those of a version's numbers.
const Digits = "0123456789"

// CutDigits splits text after its leading digits.
func CutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, Digits)
	return text[:len(text)-len(rest)], rest
}

// CompareNumbers orders two runs of digits of any length. An empty one is zero.
func CompareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// SplitVersion takes apart EPOCH:VERSION-RELEASE, of which the first and the last may be missing.
func SplitVersion(text string) (epoch, version, release string) {
	epoch, version, found := strings.Cut(text, ":")
	if !found {
		epoch, version = "", text
	}
	if dash := strings.LastIndexByte(version, '-'); dash >= 0 {
		version, release = version[:dash], version[dash+1:]
	}
	return epoch, version, release
}

// Holds reports whether the outcome of a comparison agrees with an operator such as >= or !=.
func Holds(order int, operator string) bool {
	if operator == "!=" {
		return order != 0
	}
	return strings.Contains(operator, [...]string{"<", "=", ">"}[order+1])
}
