package lookups

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// firstFound looks under files, templates or vars, and passes over undefined names, only as with_first_found.
func firstFound(c *call) ([]any, error) {
	if missing := value.FindUndefined(value.Tuple{value.Tuple(c.terms), c.options}); missing != nil && c.folder == "" {
		return nil, missing
	}
	terms := c.terms
	if len(terms) == 0 {
		terms = []any{c.options.Clone()}
	}
	candidates, err := c.candidates(terms)
	if err != nil {
		return nil, err
	}
	searchPath := c.searchPath()
	for _, name := range candidates {
		if path, _ := c.search(searchPath, c.folder, name, ""); path != "" {
			return []any{path}, nil
		}
	}
	if _, undefined := c.options.Value("skip").(*value.Undefined); !undefined && c.flag("skip", false) {
		return nil, nil
	}
	return nil, diag.Errorf(c.pos, "found none of these files: %s", strings.Join(candidates, ", ")).
		WithHint("the search starts in %s; skip: true allows finding nothing", strings.Join(searchPath, ", "))
}

// candidates returns the names to try. A term that is a mapping replaces all options, also for the terms after it.
func (c *call) candidates(terms []any) ([]string, error) {
	var all []string
	for _, term := range terms {
		if inner, ok := value.Seq(term); ok {
			more, err := c.candidates(inner)
			if err != nil {
				return nil, err
			}
			all = append(all, more...)
			continue
		}
		switch t := value.Unmarked(term).(type) {
		case string, *value.Undefined:
		case *value.Map:
			c.options, term = t, t.Value("files")
		default:
			return nil, fmt.Errorf("a term must be a string, a list or a mapping, not %s", value.Repr(term))
		}
		more, err := combine(c.options.Value("paths"), term)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// combine returns each of the files under the first of the paths, then under the second, and so on.
func combine(paths, files any) ([]string, error) {
	dirs, err := splitNames(paths, ",:;")
	if err != nil {
		return nil, err
	}
	names, err := splitNames(files, ",;")
	if len(dirs) == 0 {
		return names, err
	}
	var all []string
	for _, dir := range dirs {
		for _, name := range names {
			if !filepath.IsAbs(name) {
				name = strings.TrimSuffix(dir, "/") + "/" + name
			}
			all = append(all, name)
		}
	}
	return all, err
}

func splitNames(v any, separators string) ([]string, error) {
	switch v := value.Unmarked(v).(type) {
	case nil:
		return nil, nil
	case *value.Undefined:
		return nil, v.Broken
	case string:
		return strings.FieldsFunc(v, func(r rune) bool { return strings.ContainsRune(separators, r) }), nil
	}
	items, ok := value.Seq(v)
	if !ok {
		return nil, fmt.Errorf("files and paths must be strings, not %s", value.Repr(v))
	}
	var names []string
	for _, item := range items {
		more, err := splitNames(item, separators)
		if err != nil {
			return nil, err
		}
		names = append(names, more...)
	}
	return names, nil
}
