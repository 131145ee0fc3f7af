package ops

import (
	"os"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// glob matches as Python does, which differs from filepath.Glob: a wildcard skips hidden names, a class is negated
// with "!", a backslash is an ordinary character, and no pattern is malformed.
func glob(dir, pattern string) ([]string, error) {
	paths := []string{""}
	for i, part := range strings.Split(pattern, "/") {
		var longer []string
		for _, path := range paths {
			if i > 0 {
				path += "/"
			}
			longer = appendMatches(longer, dir, path, part)
			if len(longer) > MaxEntries {
				return nil, failure(abi.CodeTooLarge, "%s matches more than %d paths", pattern, MaxEntries)
			}
		}
		paths = longer
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Lstat(under(dir, path))
		return err != nil
	})
	slices.Sort(paths)
	return paths, nil
}

func appendMatches(paths []string, dir, prefix, part string) []string {
	if !strings.ContainsAny(part, "*?[") {
		return append(paths, prefix+part)
	}
	names, _ := list(under(dir, prefix+".")) // What cannot be listed has no matches.
	for _, name := range names {
		if MatchesName(part, name) {
			paths = append(paths, prefix+name)
		}
	}
	return paths
}

// MatchesName reports whether a part of a Glob's pattern, between two slashes, matches a name. Neither may be empty.
func MatchesName(part, name string) bool {
	return (name[0] != '.' || part[0] == '.') && match([]rune(part), []rune(name))
}

func match(pattern, name []rune) bool {
	star, resume := -1, 0
	p := 0
	for n := 0; n < len(name); {
		if p < len(pattern) && pattern[p] == '*' {
			p++
			star, resume = p, n
			continue
		}
		if width := matchOne(pattern[p:], name[n]); width > 0 {
			p, n = p+width, n+1
			continue
		}
		if star < 0 {
			return false
		}
		resume++
		p, n = star, resume
	}
	return strings.Trim(string(pattern[p:]), "*") == ""
}

// matchOne returns the length of the pattern's first element if that matches r, and zero if not.
func matchOne(pattern []rune, r rune) int {
	if len(pattern) == 0 {
		return 0
	}
	if pattern[0] == '[' {
		first := 1
		if len(pattern) > 1 && pattern[1] == '!' {
			first = 2
		}
		if length := slices.Index(pattern[min(first+1, len(pattern)):], ']') + 1; length > 0 {
			if inClass(pattern[first:first+length], r) == (first == 2) {
				return 0
			}
			return first + length + 1
		}
	}
	if pattern[0] == '?' || pattern[0] == r {
		return 1
	}
	return 0
}

func inClass(class []rune, r rune) bool {
	for i := 0; i < len(class); i++ {
		low := class[i]
		if i+2 < len(class) && class[i+1] == '-' {
			i += 2
		}
		if low <= r && r <= class[i] {
			return true
		}
	}
	return false
}
