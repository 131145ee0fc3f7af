package diag

import (
	"fmt"
	"strings"
)

// Suggest sets e's hint to the candidate that word most likely misspells. If none is close, the hint stays as it is.
func (e *Error) Suggest(word string, candidates []string) *Error {
	if nearest := Nearest(word, candidates); nearest != "" {
		e.Hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	return e
}

// Nearest returns the candidate that word most likely misspells, shortens or lengthens, or "" if none is close.
func Nearest(word string, candidates []string) string {
	const shortestPrefix = 3
	word = strings.ToLower(word)
	limit := max(1, len(word)/3)
	best, bestCost := "", limit+2
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		cost := distance(word, lower)
		if cost > limit {
			related := strings.HasPrefix(word, lower) || strings.HasPrefix(lower, word)
			if !related || min(len(word), len(lower)) < shortestPrefix {
				continue
			}
			cost = limit + 1
		}
		if cost < bestCost || cost == bestCost && candidate < best {
			best, bestCost = candidate, cost
		}
	}
	return best
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitute := previous[j-1]
			if a[i-1] != b[j-1] {
				substitute++
			}
			row[j] = min(previous[j]+1, row[j-1]+1, substitute)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
