package manifest

import "strings"

// EditedPaths returns the paths that an entry of a module's edits stands for: one for each value of each {option} in
// it, and so none if one of those has no value.
func EditedPaths(pattern string, values func(option string) []string) (paths []string) {
	before, rest, _ := strings.Cut(pattern, "{")
	option, after, found := strings.Cut(rest, "}")
	if !found {
		return []string{pattern}
	}
	tails := EditedPaths(after, values)
	for _, text := range values(option) {
		for _, tail := range tails {
			paths = append(paths, before+text+tail)
		}
	}
	return paths
}

func (c *checker) edits(options map[string]bool) {
	for _, pattern := range c.plugin.Module.Edits {
		if pattern == "" || !strings.ContainsRune("/~{", rune(pattern[0])) {
			c.add("the entry %q of edits must start with /, ~ or an option in braces, such as {path}", pattern)
		}
		EditedPaths(pattern, func(option string) []string {
			c.exist(options, "edits", option)
			return nil
		})
	}
}
