package strategies

import (
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/sdk/strategy"
)

const (
	windowOption = "rolling_window"
	byOption     = "rolling_by"
	soakOption   = "rolling_soak"
	longestSoak  = 24 * time.Hour
)

// rollout is the state of rolling, which lasts for the batch.
var rollout struct {
	// zones are those that are not finished, the current one first.
	zones []*zone
	soak  time.Duration
	// soakText is that in seconds.
	soakText string
	// soaking has the hosts that are done, and keep their place in the window until their timers ring.
	soaking map[uint32]bool
}

// zone is the hosts that share a value of rolling_by, or without that option all of them.
type zone struct {
	// label is what the notice of its start says, if it has one.
	label string
	// outside has the hosts that may not have entered the play yet.
	outside []*strategy.Host
	window  int
}

// rolling moves a window over the hosts of one zone after another, and lets no more enter once too many have failed.
func rolling(b *strategy.Batch) {
	if rollout.soaking == nil {
		problem := planRollout(b)
		if problem != "" {
			b.Fail(problem)
			return
		}
	}
	for b.PastFailureLimit() && b.NextOutside() != nil {
		b.Decline(b.NextOutside())
	}
	for _, id := range b.Rung {
		delete(rollout.soaking, id)
	}
	for _, host := range b.Moved {
		switch {
		case !host.Entered():
		case host.State() == strategy.Waiting:
			b.Start(host)
		case host.State() == strategy.Done && rollout.soak > 0:
			startSoak(b, host)
		}
	}
	admit(b)
}

// startSoak sets a timer after the last host too, which holds back the next batch of a play with serial.
func startSoak(b *strategy.Batch, host *strategy.Host) {
	rollout.soaking[uint32(host.Index)] = true
	b.SetTimer(uint32(host.Index), rollout.soak)
	if b.NextOutside() != nil {
		b.Notice(host.Name + " soaks for " + rollout.soakText + " s")
	}
}

// admit lets hosts enter while the window has room. A zone begins only when the one before has left it empty.
func admit(b *strategy.Batch) {
	for len(rollout.zones) > 0 {
		z, taken := rollout.zones[0], b.Inside()+len(rollout.soaking)
		switch {
		case len(z.outside) == 0 && taken == 0:
			rollout.zones = rollout.zones[1:]
		case len(z.outside) == 0 || taken >= z.window:
			return
		case z.outside[0].State() != strategy.Waiting:
			z.outside = z.outside[1:]
		default:
			if z.label != "" {
				b.Notice(z.label)
			}
			b.Start(z.outside[0])
			z.label, z.outside = "", z.outside[1:]
		}
	}
}

// planRollout reads the options, and returns what is wrong with them.
func planRollout(b *strategy.Batch) (problem string) {
	rollout.soaking = map[uint32]bool{}
	if text, set := b.Option(soakOption); set {
		var ok bool
		if rollout.soak, ok = soakTime(text); !ok {
			return soakOption + " must be a number of seconds from 0 to 86400, but it is " + text
		}
		rollout.soakText = strings.TrimSuffix(text, ".0")
	}
	if problem := findZones(b); problem != "" {
		return problem
	}
	text, _ := b.Option(windowOption)
	for _, z := range rollout.zones {
		var ok bool
		if z.window, ok = windowSize(text, len(z.outside)); !ok {
			return windowOption + ` must be a number of hosts from 1 up, or a percentage such as "25%", but it is ` + text
		}
	}
	return ""
}

// findZones puts the zones in the order of their first hosts.
func findZones(b *strategy.Batch) (problem string) {
	variable, _ := b.Option(byOption)
	variable = strings.Trim(variable, `"`)
	if variable == "" {
		rollout.zones = []*zone{{outside: b.Hosts}}
		return ""
	}
	byName := map[string]*zone{}
	for _, host := range b.Hosts {
		text, _ := host.Variable(variable)
		// Without its quotes, an INI file's 1 and a YAML file's "1" are one zone.
		name := strings.Trim(text, `"`)
		if name == "" || text == "null" || text[0] == '[' || text[0] == '{' {
			return byOption + " needs the variable " + variable + " to be a name or a number for every host, and for " + host.Name + " it is not"
		}
		if byName[name] == nil {
			byName[name] = &zone{label: "now " + variable + " " + name}
			rollout.zones = append(rollout.zones, byName[name])
		}
		byName[name].outside = append(byName[name].outside, host)
	}
	return ""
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

// soakTime reads the option's JSON to the millisecond. A parser of floats would add much to the file that every run loads.
func soakTime(text string) (time.Duration, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	milliseconds, err := strconv.Atoi(whole + (fraction + "000")[:3])
	ok := err == nil && !strings.ContainsAny(text, "-e") && milliseconds <= int(longestSoak/time.Millisecond)
	return time.Duration(milliseconds) * time.Millisecond, ok
}
