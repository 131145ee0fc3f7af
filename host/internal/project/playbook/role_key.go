package playbook

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// key is equal for the uses of a role that Ansible takes for one. The spelling of the role's name counts, and the
// order of a mapping's keys does not.
func (use roleUse) key(files *roleFiles) string {
	return value.Repr(value.Tuple{
		files.Path, files.Name, use.from.tasks, use.from.vars, use.from.defaults, use.from.handlers,
		sortKeys(use.params.Clone()), sortKeys(use.vars.Clone()), sortKeys(value.Tuple(use.identity)),
	})
}

// entryIdentity returns an entry's conditions and tags as lists, however they are written.
func entryIdentity(source *value.Map) []any {
	var conditions, tags value.Tuple
	for _, item := range settingOf(source, "when").Items() {
		conditions = append(conditions, item.Raw)
	}
	if text, ok := source.Value("tags").(string); ok {
		for tag := range strings.SplitSeq(text, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
		return []any{conditions, tags}
	}
	for _, item := range settingOf(source, "tags").Items() {
		tags = append(tags, item.Raw)
	}
	return []any{conditions, tags}
}

// sortKeys returns a copy of a raw value in which every mapping is sorted.
func sortKeys(v any) any {
	if m, ok := v.(*value.Map); ok {
		var pairs [][2]any
		for key, item := range m.All() {
			pairs = append(pairs, [2]any{key, item})
		}
		slices.SortFunc(pairs, func(a, b [2]any) int { return strings.Compare(value.Repr(a[0]), value.Repr(b[0])) })
		sorted := value.NewMap(len(pairs))
		for _, pair := range pairs {
			sorted.Set(pair[0], sortKeys(pair[1]))
		}
		return sorted
	}
	items, ok := value.Seq(v)
	if !ok {
		return v
	}
	sorted := make(value.Tuple, len(items))
	for i, item := range items {
		sorted[i] = sortKeys(item)
	}
	return sorted
}
