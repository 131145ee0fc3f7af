package journal

import "slices"

// gap is a stretch in which two outlines have nothing in common.
type gap struct {
	// before is the old entry before it, or nil.
	before     *Entry
	old, fresh []*Entry
}

// align gives fresh entries the ids of the old ones that they are, edited or not, and returns what is left over.
// Entries are the same if their digests are; failing that their names, or else their places between such entries.
func align(old, fresh []*Entry) []gap {
	gaps := []gap{{old: old, fresh: fresh}}
	for _, same := range []func(a, b *Entry) bool{
		func(a, b *Entry) bool { return a.Digest == b.Digest },
		func(a, b *Entry) bool { return a.Name != "" && a.Name == b.Name && alike(a, b) },
	} {
		var finer []gap
		for _, g := range gaps {
			finer = append(finer, g.split(same)...)
		}
		gaps = finer
	}
	return slices.DeleteFunc(gaps, func(g gap) bool {
		paired := slices.EqualFunc(g.old, g.fresh, alike)
		for i := 0; paired && i < len(g.old); i++ {
			g.fresh[i].ID = g.old[i].ID
		}
		return paired
	})
}

func alike(a, b *Entry) bool { return a.Kind == b.Kind && a.Handler == b.Handler }

// split pairs the most entries that keep their order, the earliest where there is a choice.
func (g gap) split(same func(a, b *Entry) bool) (gaps []gap) {
	for len(g.old) > 0 && len(g.fresh) > 0 && same(g.old[0], g.fresh[0]) {
		g.fresh[0].ID = g.old[0].ID
		g = gap{g.old[0], g.old[1:], g.fresh[1:]}
	}
	n, m := len(g.old), len(g.fresh)
	// longest[i][k] counts the pairs that old[i:] and fresh[k:] can make.
	longest := make([][]int32, n+1)
	for i := n; i >= 0; i-- {
		longest[i] = make([]int32, m+1)
		for k := m - 1; k >= 0 && i < n; k-- {
			if longest[i][k] = max(longest[i+1][k], longest[i][k+1]); same(g.old[i], g.fresh[k]) {
				longest[i][k] = longest[i+1][k+1] + 1
			}
		}
	}
	current := gap{before: g.before}
	for i, k := 0, 0; i < n || k < m; {
		switch {
		case i < n && k < m && same(g.old[i], g.fresh[k]):
			g.fresh[k].ID = g.old[i].ID
			gaps, current = append(gaps, current), gap{before: g.old[i]}
			i, k = i+1, k+1
		case k == m || i < n && (longest[i+1][k] > longest[i][k+1] || longest[i+1][k] == longest[i][k+1] && n-i > m-k):
			current.old = append(current.old, g.old[i])
			i++
		default:
			current.fresh = append(current.fresh, g.fresh[k])
			k++
		}
	}
	return append(gaps, current)
}
