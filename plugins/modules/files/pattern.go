package main

import (
	"fmt"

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

// One match at start-up sets up the tables and pools that every call would otherwise build for itself.
func init() {
	if re, err := pyre.Compile(`^#?\s*(\w+)\b[ =]\d.*$`, 0); err == nil {
		_, _, _ = re.Sub("key=1", `\1`, 0)
	}
}
