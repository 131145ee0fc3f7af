// Package versions orders versions, and matches them against the ranges that requirements have.
package versions

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

// Any is the range that allows every version. As a version, it is that of a collection that states none.
const Any = "*"

func canonical(version string) string { return "v" + strings.TrimPrefix(version, "v") }

// Valid reports whether a version is a whole semantic one, as a collection's must be.
func Valid(version string) bool {
	plain, _, _ := strings.Cut(version, "+")
	return semver.IsValid("v"+version) && semver.Canonical("v"+version) == "v"+plain
}

// Compare orders two semantic versions.
func Compare(a, b string) int { return semver.Compare(canonical(a), canonical(b)) }

// IsPrerelease reports whether a version is such as 2.0.0-beta.1.
func IsPrerelease(version string) bool { return semver.Prerelease(canonical(version)) != "" }

// CompareTags orders the versions of a role, which are any tags, by the numbers in them.
func CompareTags(a, b string) int { return slices.Compare(numbers(a), numbers(b)) }

func numbers(tag string) (all []uint64) {
	for digits := range strings.FieldsFuncSeq(tag, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.ParseUint(digits, 10, 64) // One that is too large counts as the largest.
		all = append(all, n)
	}
	return all
}

// operators gives the results of Compare that each allows.
var operators = map[string][]int{
	"": {0}, "=": {0}, "==": {0}, "!=": {-1, 1}, ">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0},
}

type bound struct {
	allowed []int
	version string
}

// Range is conditions that must all hold. The zero value allows everything.
type Range struct {
	text   string
	bounds []bound
}

// ParseRange reads such as ">=1.2.0,<2.0.0,!=1.4.1".
func ParseRange(text string) (Range, error) {
	r := Range{text: strings.TrimSpace(text)}
	for part := range strings.SplitSeq(strings.ReplaceAll(r.text, " ", ""), ",") {
		version := strings.TrimLeft(part, "<>=!")
		allowed, known := operators[strings.TrimSuffix(part, version)]
		if version == Any || part == "" {
			continue
		}
		if !known || !semver.IsValid(canonical(version)) {
			return Range{}, fmt.Errorf("%q is neither a version such as 1.2.0, nor a range such as >=1.2.0,<2.0.0", text)
		}
		r.bounds = append(r.bounds, bound{allowed, version})
	}
	return r, nil
}

// Allows reports whether a version is in the range.
func (r Range) Allows(version string) bool {
	return version == Any || !slices.ContainsFunc(r.bounds, func(b bound) bool {
		return !slices.Contains(b.allowed, Compare(version, b.version))
	})
}

// IsExact reports whether the range names one version.
func (r Range) IsExact() bool {
	return slices.ContainsFunc(r.bounds, func(b bound) bool { return slices.Equal(b.allowed, operators["=="]) })
}

func (r Range) String() string {
	if r.text == "" {
		return Any
	}
	return r.text
}
