package main

import (
	"slices"

	"github.com/playwarden/playwarden/internal/python/pyre"
)

// lineMatch is a line that was selected, with the pattern if one did it.
type lineMatch struct {
	index int
	by    *pyre.Regexp
}

// selection says which of the lines that fit are wanted. Looking for one ends when it is found.
type selection int

const (
	everyLine selection = iota
	firstLine
	lastLine
)

func selectLines(lines []string, which selection, fits func(string) bool) (found []lineMatch) {
	inOrder := slices.All(lines)
	if which == lastLine {
		inOrder = slices.Backward(lines)
	}
	for i, line := range inOrder {
		if !fits(line) {
			continue
		}
		if found = append(found, lineMatch{index: i}); which != everyLine {
			break
		}
	}
	return found
}

// searchLines selects among the lines in which a pattern matches, apart from those that except accepts, if it is set.
func searchLines(option, pattern string, lines []string, which selection, except func(string) bool) ([]lineMatch, error) {
	re, err := compile(option, pattern, 0)
	if err != nil {
		return nil, err
	}
	found := selectLines(lines, which, func(line string) bool {
		if err != nil || !re.MayMatch(line) || except != nil && except(line) {
			return false
		}
		var match *pyre.Match
		match, err = re.Search(line)
		return match != nil
	})
	if err != nil {
		return nil, err
	}
	for i := range found {
		found[i].by = re
	}
	return found, nil
}
