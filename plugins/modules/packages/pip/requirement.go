package pip

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
)

const operators = "<>=!~"

// A requirement is a package as pip takes it. Its name is canonical, and versions are clauses such as ">=1,<2".
type requirement struct{ text, name, versions string }

// rejoin mends the requirements that were cut at their commas when a string became a list.
func rejoin(names []string) (whole []string) {
	for _, part := range tool.Items(names) {
		last := len(whole) - 1
		if last >= 0 && (strings.ContainsAny(part[:1], "<>=!") || strings.HasPrefix(part, "~=") ||
			strings.Count(whole[last], "[") > strings.Count(whole[last], "]")) {
			whole[last] += "," + part
		} else {
			whole = append(whole, part)
		}
	}
	return whole
}

func parseRequirement(text string) requirement {
	r := requirement{text: text}
	if _, egg, found := strings.Cut(text, "#egg="); found {
		text = egg
	}
	text, _, _ = strings.Cut(text, ";")
	r.name = canonical(text[:strings.IndexAny(text+" ", " [(@&"+operators)])
	if start := strings.IndexAny(text, operators); start >= 0 && !tool.IsURL(r.text) {
		r.versions = strings.Trim(text[start:], " )")
	}
	return r
}

// isSource reports whether pip installs it anew each time, since it comes from version control.
func (r requirement) isSource() bool {
	return slices.ContainsFunc([]string{"git+", "hg+", "svn+", "bzr+"}, func(scheme string) bool { return strings.Contains(r.text, scheme) })
}

func canonical(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

func (r requirement) accepts(installed string) bool {
	have := parseVersion(installed)
	return !slices.ContainsFunc(tool.Items([]string{r.versions}), func(clause string) bool {
		bound := strings.TrimLeft(clause, operators)
		operator := clause[:len(clause)-len(bound)]
		bound, wildcard := strings.CutSuffix(strings.TrimSpace(bound), ".*")
		want := parseVersion(bound)
		switch {
		case wildcard:
			return have.startsWith(want.release) != (operator == "==")
		case operator == "~=":
			return have.compare(want) < 0 || !have.startsWith(want.release[:len(want.release)-1])
		}
		return !tool.Holds(have.compare(want), operator)
	})
}

// A version is one of PEP 440, without its local part.
type version struct {
	// release starts with the epoch.
	release []string
	// suffixes alternate between the rank of a word such as rc or post, and its number.
	suffixes []string
}

// finalRank is that of a version's end, which comes after its pre-releases and before its post-releases.
const finalRank = "4"

var ranks = map[string]string{"dev": "0", "a": "1", "alpha": "1", "b": "2", "beta": "2", "c": "3", "rc": "3", "pre": "3", "preview": "3"}

func parseVersion(text string) version {
	text, _, _ = strings.Cut(strings.TrimPrefix(strings.ToLower(text), "v"), "+")
	v := version{release: []string{"0"}}
	if epoch, rest, found := strings.Cut(text, "!"); found {
		v.release[0], text = epoch, rest
	}
	rest := strings.TrimLeft(text, tool.Digits+".")
	v.release = append(v.release, strings.Split(strings.Trim(text[:len(text)-len(rest)], "."), ".")...)
	for rest != "" {
		start := strings.IndexAny(rest+"0", tool.Digits)
		rank := cmp.Or(ranks[strings.Trim(rest[:start], ".-_")], "5")
		var number string
		number, rest = tool.CutDigits(rest[start:])
		v.suffixes = append(v.suffixes, rank, number)
	}
	v.suffixes = append(v.suffixes, finalRank)
	return v
}

func (v version) compare(other version) int {
	return cmp.Or(compareNumbers(v.release, other.release), compareNumbers(v.suffixes, other.suffixes))
}

func (v version) startsWith(release []string) bool {
	return compareNumbers(v.release[:min(len(v.release), len(release))], release) == 0
}

// compareNumbers orders two lists, of which the shorter goes on with zeros.
func compareNumbers(a, b []string) int {
	size := max(len(a), len(b))
	pad := func(list []string) []string { return slices.Concat(list, make([]string, size-len(list))) }
	return slices.CompareFunc(pad(a), pad(b), tool.CompareNumbers)
}
