package display

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

// RunStats is the key of the custom stats that belong to no host.
const RunStats = "_run"

func padding(text string, width int) string {
	return strings.Repeat(" ", max(width-utf8.RuneCountInString(text), 0))
}

func (p *standard) recap(recap *abi.Recap) {
	p.banner("PLAY RECAP")
	for _, h := range recap.Hosts {
		c := green
		if h.Failed+h.Unreachable > 0 {
			c = red
		} else if h.Changed > 0 {
			c = yellow
		}
		callback.Print(p.paint(c, h.Host) + padding(h.Host, 26) + " :" +
			p.count("ok", h.OK, green) + p.count("changed", h.Changed, yellow) + p.count("unreachable", h.Unreachable, brightRed) +
			p.count("failed", h.Failed, red) + p.count("skipped", h.Skipped, cyan) + p.count("rescued", h.Rescued, green) +
			p.count("ignored", h.Ignored, purple) + "\n")
	}
	if len(recap.NeverStarted) > 0 {
		p.say(purple, "never started: "+strings.Join(recap.NeverStarted, ", "))
	}
	p.say(plain, "")
	if stats := sortedMembers(callback.Value(recap.Custom)); p.showStats && len(stats) > 0 {
		p.customStats(stats)
	}
}

func (p *standard) count(name string, n int, c color) string {
	if n == 0 {
		c = plain
	}
	number := strconv.Itoa(n)
	return " " + p.paint(c, name+"="+number+padding(number, 4))
}

func (p *standard) customStats(stats []member) {
	p.banner("CUSTOM STATS:")
	var whole string
	for _, m := range stats {
		text := strings.ReplaceAll(indentedJSON(m.value, 1), "\n", "")
		if m.key == RunStats {
			whole = "\n\tRUN: " + text + "\n"
		} else {
			p.say(plain, "\t"+m.key+": "+text)
		}
	}
	p.say(plain, whole+"\n")
}
