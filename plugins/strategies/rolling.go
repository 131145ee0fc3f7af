package strategies

import (
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/sdk/strategy"
)

const windowOption = "rolling_window"

// rolling moves a window over the hosts, and lets no more enter once too many have failed.
func rolling(b *strategy.Batch) {
	text, _ := b.Option(windowOption)
	window, ok := windowSize(text, len(b.Hosts))
	if !ok {
		b.Fail(windowOption + ` must be a number of hosts from 1 up, or a percentage such as "25%", but it is ` + text)
		return
	}
	for b.PastFailureLimit() && b.NextOutside() != nil {
		b.Decline(b.NextOutside())
	}
	slide(b, window)
}

// windowSize reads the option's JSON. As with serial, a percentage is rounded down, but gives one host at least.
func windowSize(text string, hosts int) (int, bool) {
	if text == "" {
		return 1, true
	}
	digits, percent := strings.CutSuffix(strings.Trim(text, `" `), "%")
	n, err := strconv.Atoi(strings.TrimSpace(digits))
	if err != nil || n < 1 || percent && n > 100 {
		return 0, false
	}
	if percent {
		return max(1, hosts*n/100), true
	}
	return n, true
}
