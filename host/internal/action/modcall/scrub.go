package modcall

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// hiddenValue is Ansible's stand-in for a secret parameter's value.
const hiddenValue = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// resultOf parses a module's output, and takes out the values of its secret options. Masking output is not enough,
// since a task can register the result and write it to a file.
func (s *callState) resultOf(output []byte) (*value.Map, error) {
	result, err := parseResult(s.name, output, s.valid.Warnings, &s.bulk)
	if err == nil && len(s.valid.Secrets) > 0 {
		longestFirst := slices.SortedFunc(slices.Values(s.valid.Secrets), func(a, b string) int { return len(b) - len(a) })
		scrub(result, longestFirst)
	}
	return result, err
}

// scrub changes mappings and lists in place. A short secret counts only as a whole text.
func scrub(v any, hidden []string) any {
	switch v := v.(type) {
	case *value.Map:
		for key, item := range v.All() {
			v.Set(key, scrub(item, hidden))
		}
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = scrub(item, hidden)
		}
	case string:
		if slices.Contains(hidden, v) {
			return hiddenValue
		}
		for _, secret := range hidden {
			if len(secret) >= secrets.Shortest {
				v = strings.ReplaceAll(v, secret, secrets.Mask)
			}
		}
		return v
	}
	return v
}
