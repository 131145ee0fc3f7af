package playbook

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// TagNames returns the tags in force, sorted. It asks for a templar only if one of them is a template.
func (c *Context) TagNames(templates func() *templar.Templar) ([]string, error) {
	var names []string
	for s := c.Get(Tags); s != nil; s = s.Outer {
		tags := s.Raw
		if text, ok := tags.(string); ok {
			for name := range strings.SplitSeq(text, ",") {
				names = append(names, strings.TrimSpace(name))
			}
			continue
		}
		if value.IsRaw(tags) {
			var err error
			if tags, err = templates().Resolve(tags); err != nil {
				return nil, err
			}
		}
		names = appendFlat(names, tags)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func appendFlat(names []string, v any) []string {
	items, ok := value.Seq(v)
	if !ok && v != nil && v != value.Omit {
		return append(names, value.Str(v))
	}
	for _, item := range items {
		names = appendFlat(names, item)
	}
	return names
}

// TagFilter is what --tags and --skip-tags ask for.
type TagFilter struct{ Only, Skip []string }

// Selects reports whether a task with these tags runs.
func (f TagFilter) Selects(tags []string) bool {
	tagged := len(tags) > 0 && !slices.Equal(tags, []string{"untagged"})
	if !tagged {
		tags = []string{"untagged"}
	}
	named := func(list []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(list, tag) })
	}
	always, never := slices.Contains(tags, "always"), slices.Contains(tags, "never")
	all := len(f.Only) == 0 || slices.Contains(f.Only, "all")
	wanted := always || named(f.Only) || !never && (all || tagged && slices.Contains(f.Only, "tagged"))
	switch {
	case !wanted:
		return false
	case slices.Contains(f.Skip, "all"):
		return always && !slices.Contains(f.Skip, "always")
	}
	return !named(f.Skip) && (!tagged || !slices.Contains(f.Skip, "tagged"))
}
