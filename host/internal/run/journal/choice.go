package journal

import (
	"cmp"
	"fmt"
	"strings"
)

// Choice is what becomes of a step whose outcome is unknown. The empty one stops its host.
type Choice string

// The choices.
const (
	Rerun Choice = "rerun"
	Skip  Choice = "skip"
)

// Choices holds the choice for each host that was named, and under the empty name that for all others.
type Choices map[string]Choice

// ParseChoices reads what followed each --unknown: a choice, or HOST=CHOICE.
func ParseChoices(given []string) (Choices, error) {
	choices := Choices{}
	for _, text := range given {
		at := strings.LastIndex(text, "=")
		choice := Choice(text[at+1:])
		if choice != Rerun && choice != Skip || at == 0 {
			return nil, fmt.Errorf("--unknown takes rerun, skip, HOST=rerun or HOST=skip, not %q", text)
		}
		choices[text[:max(at, 0)]] = choice
	}
	return choices, nil
}

// For returns the choice for a host.
func (c Choices) For(host string) Choice { return cmp.Or(c[host], c[""]) }
