package prepare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

const (
	// pieceSize is about the least code in a piece. Smaller pieces would spare a cold run some code that it does not
	// use, but each costs a warm one about as much as compiling 1 KB.
	pieceSize = 24_000
	// everyRun is the plugin in a profile that stands for what all runs use.
	everyRun = "default"
)

// Layout says how a program is cut.
type Layout struct {
	// PieceOf has the piece of each function.
	PieceOf []int
	// Needs is that of pieces.Contents.
	Needs map[string][]int
}

// group is functions that are compiled together, and the plugins that usually run any of them.
type group struct {
	functions []int
	size      int
	users     []string
}

// LayOut puts what most plugins run into the main piece, and what the same plugins run into one piece. It cuts the
// other functions in their order, which keeps those of a package and a source file together.
func (p Profile) LayOut(functions []wasmfile.FunctionInfo) Layout {
	used, unused := p.groups(functions)
	layout := Layout{PieceOf: make([]int, len(functions)), Needs: map[string][]int{}}
	used = mergeSmall(used)
	// A run begins with the largest, so that the small ones fill the processors at the end.
	slices.SortStableFunc(used, func(a, b *group) int { return cmp.Compare(b.size, a.size) })
	for index, g := range slices.Concat(used, unused) {
		for _, function := range g.functions {
			layout.PieceOf[function] = index + 1
		}
		for _, user := range g.users {
			layout.Needs[user] = append(layout.Needs[user], index+1)
		}
	}
	return layout
}

// groups leaves out the functions of the main piece.
func (p Profile) groups(functions []wasmfile.FunctionInfo) (used, unused []*group) {
	plugins := 0
	for _, users := range p {
		plugins = max(plugins, len(users)) // They all run some functions.
	}
	byUsers := map[string]*group{}
	for index, function := range functions {
		users := p[function.Name]
		if slices.Contains(users, everyRun) || 2*len(users) > plugins {
			continue
		}
		key := strings.Join(users, " ")
		g := byUsers[key]
		if g == nil || users == nil && g.size >= pieceSize {
			g = &group{users: users}
			byUsers[key] = g
			if users == nil {
				unused = append(unused, g)
			} else {
				used = append(used, g)
			}
		}
		g.functions, g.size = append(g.functions, index), g.size+function.Size
	}
	return used, unused
}

// mergeSmall joins the smallest group to the one with which it wastes least, until none is too small for a piece.
func mergeSmall(groups []*group) []*group {
	for len(groups) > 1 {
		small := slices.MinFunc(groups, func(a, b *group) int { return cmp.Compare(a.size, b.size) })
		if small.size >= pieceSize {
			break
		}
		groups = slices.DeleteFunc(groups, func(g *group) bool { return g == small })
		other := slices.MinFunc(groups, func(a, b *group) int { return cmp.Compare(small.waste(a), small.waste(b)) })
		other.functions, other.size, other.users = append(other.functions, small.functions...), other.size+small.size, small.usersWith(other)
	}
	return groups
}

func (g *group) usersWith(other *group) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.users, other.users))))
}

// waste is how much more code the plugins would compile, each for itself, if two groups were one.
func (g *group) waste(other *group) int {
	all := len(g.usersWith(other))
	return g.size*(all-len(g.users)) + other.size*(all-len(other.users))
}
