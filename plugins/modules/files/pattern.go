package main

import (
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// compile reads the regular expression that an option holds.
func compile(option, pattern string, flags pyre.Flags) (*pyre.Regexp, error) {
	re, err := pyre.Compile(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	return re, nil
}

// anyLine matches every line.
var anyLine = abi.Pattern{In: abi.InLineStarts}

// inLines matches the lines that a regular expression is found in.
func inLines(regexp string) abi.Pattern { return abi.Pattern{Regexp: regexp, In: abi.InLines} }

// wholeLine matches the lines that are a text, and then what the regular expression end matches.
func wholeLine(text, end string) abi.Pattern {
	return abi.Pattern{Regexp: pyre.Escape(text) + end + `\Z`, In: abi.InLineStarts}
}

func between(from, to int64) abi.Stretch { return abi.Stretch{From: from, To: &to} }
