package filters

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// versionOperators lists the outcomes of a comparison for which each operator holds.
var versionOperators = map[string][]int{
	"==": {0}, "=": {0}, "eq": {0}, "!=": {-1, 1}, "<>": {-1, 1}, "ne": {-1, 1},
	"<": {-1}, "lt": {-1}, "<=": {-1, 0}, "le": {-1, 0}, ">": {1}, "gt": {1}, ">=": {0, 1}, "ge": {0, 1},
}

// versionSchemes turn a version into a tuple that orders as the scheme says, or into nil if it is not valid.
var versionSchemes = map[string]func(string) value.Tuple{
	"loose": looseVersion, "strict": strictVersion, "semver": semanticVersion, "semantic": semanticVersion, "pep440": pythonVersion,
}

func versionTest(a *args) (any, error) {
	outcomes, known := versionOperators[a.text(2)]
	scheme := "loose"
	switch {
	case a.given(3) && a.given(4):
		return nil, errors.New("give either strict or version_type, not both")
	case !a.truth(0) || !a.truth(1):
		return nil, errors.New("a version to compare is empty")
	case !known:
		a.choice(2, slices.Sorted(maps.Keys(versionOperators))...)
	case a.truth(3):
		scheme = "strict"
	case a.truth(4):
		scheme = a.choice(4, "loose", "strict", "semver", "semantic", "pep440")
	}
	var keys [2]value.Tuple
	for i := range keys {
		if keys[i] = versionSchemes[scheme](a.text(i)); keys[i] == nil {
			return nil, fmt.Errorf("%q is not a valid version of the type %s", a.text(i), scheme)
		}
	}
	order, err := value.Compare(keys[0], keys[1])
	if err != nil {
		return nil, fmt.Errorf("cannot compare the versions %q and %q: one has a number where the other has text", a.text(0), a.text(1))
	}
	return slices.Contains(outcomes, order), nil
}

func numberOrText(part string) any {
	if part == "" || strings.Trim(part, "0123456789") != "" {
		return part
	}
	n, _ := value.ParseInt(part, 10)
	return n
}

// looseVersion cuts at dots, and wherever digits, small letters and other characters meet.
func looseVersion(text string) value.Tuple {
	kind := func(c byte) byte {
		switch {
		case c >= '0' && c <= '9':
			return '0'
		case c >= 'a' && c <= 'z':
			return 'a'
		}
		return 0
	}
	parts := make(value.Tuple, 0, 4)
	for field := range strings.SplitSeq(text, ".") {
		for field != "" {
			end := 1
			for end < len(field) && kind(field[end]) == kind(field[0]) {
				end++
			}
			parts, field = append(parts, numberOrText(field[:end])), field[end:]
		}
	}
	return parts
}

// versionPatterns are compiled on first use, because few runs need them.
var versionPatterns = sync.OnceValue(func() (p struct{ strict, semantic, python *regexp.Regexp }) {
	const (
		number     = `(0|[1-9]\d*)`
		identifier = `(?:0|[1-9]\d*|\d*[A-Za-z-][\dA-Za-z-]*)`
	)
	p.strict = regexp.MustCompile(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?$`)
	p.semantic = regexp.MustCompile(`^` + number + `\.` + number + `\.` + number +
		`(?:-(` + identifier + `(?:\.` + identifier + `)*))?(?:\+[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?\n?$`)
	p.python = regexp.MustCompile(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?([-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$`)
	return p
})

func numberOrZero(digits string) any { return numberOrText("0" + digits) }

func strictVersion(text string) value.Tuple {
	p := versionPatterns().strict.FindStringSubmatch(text)
	if p == nil {
		return nil
	}
	return value.Tuple{numberOrZero(p[1]), numberOrZero(p[2]), numberOrZero(p[3]), p[4] == "", p[4], numberOrZero(p[5])}
}

func semanticVersion(text string) value.Tuple {
	p := versionPatterns().semantic.FindStringSubmatch(text)
	if p == nil {
		return nil
	}
	return value.Tuple{numberOrZero(p[1]), numberOrZero(p[2]), numberOrZero(p[3]), p[4] == "", mixedParts(p[4], ".", false)}
}

// mixedParts ranks the parts of a label, with numbers all above or all below text.
func mixedParts(label, separators string, numbersAbove bool) value.Tuple {
	var ranked value.Tuple
	for part := range strings.FieldsFuncSeq(label, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		v := numberOrText(part)
		ranked = append(ranked, value.Tuple{value.IsNumber(v) == numbersAbove, v})
	}
	return ranked
}

var pythonPhases = map[string]int{"a": 1, "alpha": 1, "b": 2, "beta": 2, "c": 3, "rc": 3, "pre": 3, "preview": 3, "": 4}

// pythonVersion follows PEP 440.
func pythonVersion(text string) value.Tuple {
	p := versionPatterns().python.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if p == nil {
		return nil
	}
	release, phase, isPost, isDev := looseVersion(p[2]), pythonPhases[p[3]], p[5] != "", p[8] != ""
	for len(release) > 0 && release[len(release)-1] == 0 {
		release = release[:len(release)-1]
	}
	if p[3] == "" && !isPost && isDev {
		phase = 0
	}
	return value.Tuple{
		numberOrZero(p[1]), release, phase, numberOrZero(p[4]), isPost, numberOrZero(p[6] + p[7]),
		!isDev, numberOrZero(p[9]), mixedParts(p[10], "-_.", true),
	}
}
