package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// target is a bound on a figure that comes from a row.
type target struct {
	row, what string
	figure    func(r *results, row string) float64
	atLeast   bool
	bound     float64
}

const (
	atLeast = true
	atMost  = false
)

func speedOver(peer engine) func(*results, string) float64 {
	return func(r *results, row string) float64 {
		return r.median(strings.TrimSuffix(row, "-cold"), peer) / r.median(row, playwarden)
	}
}

func timeOver(row string, e engine) func(*results, string) float64 {
	return func(r *results, ours string) float64 { return r.median(ours, playwarden) / r.median(row, e) }
}

func journalOver(smaller string) func(*results, string) float64 {
	return func(r *results, row string) float64 {
		return r.summary(row, playwarden).journalMB / r.summary(smaller, playwarden).journalMB
	}
}

func processor(r *results, row string) float64 { return r.summary(row, playwarden).processor }
func seconds(r *results, row string) float64   { return r.median(row, playwarden) }
func peakMB(r *results, row string) float64    { return r.summary(row, playwarden).peakMB }

var targets = []target{
	{"converge", "Times Mitogen's speed", speedOver(mitogen), atLeast, 45},
	{"converge", "Times the logins' time", timeOver("converge", openSSH), atMost, 2},
	{"converge-first", "Times Mitogen's speed", speedOver(mitogen), atLeast, 20},
	{"converge-near-cold", "Times Mitogen's speed", speedOver(mitogen), atLeast, 4},
	{"converge-near-first-cold", "Times Mitogen's speed", speedOver(mitogen), atLeast, 4},
	{"commands", "Times Mitogen's speed", speedOver(mitogen), atLeast, 15},
	{"commands", "Times the login's time", timeOver("commands", openSSH), atMost, 2},
	{"python", "Times Mitogen's speed", speedOver(mitogen), atLeast, 3},
	{"controller", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 100},
	{"hello", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 5},
	{"hello-cold", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 1},
	{"converge-far", "Round trips for each task or item", func(r *results, row string) float64 { return roundTrips(r, row) / convergeTouches }, atMost, 1.5},
	{"loop-file-far", "Round trips", roundTrips, atMost, 15},
	{"loop-template-far", "Round trips", roundTrips, atMost, 15},
	{"facts", "Seconds", seconds, atMost, 8},
	{"growing", "Peak MB", peakMB, atMost, 300},
	{"journal-large", "Peak MB", peakMB, atMost, 300},
	{"journal-large", "Times the journal of a tenth of the items", journalOver("journal-small"), atMost, 12},
	{"hostvars", "Seconds of processor time", processor, atMost, 2},
	{"scale-large", "Times the time of a tenth of the hosts", timeOver("scale-small", playwarden), atMost, 12},
	{"scale-large", "Peak MB", peakMB, atMost, 500},
	{"fleet-first", "Peak MB", peakMB, atMost, 500},
	{"fleet", "Peak MB", peakMB, atMost, 500},
	{"inventory-ini", "Seconds", seconds, atMost, 2},
	{"inventory-yml", "Seconds", seconds, atMost, 2},
	{"find", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 1},
	{"assemble", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 1},
	{"lineinfile", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 1},
	{"replace", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 1},
	{"replace-all", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 1},
	{"recurse", "Times ansible-core's speed", speedOver(ansibleCore), atLeast, 1},
	{"memory-lineinfile", "Peak MB", peakMB, atMost, 300},
	{"memory-replace", "Peak MB", peakMB, atMost, 300},
	{"memory-slurp", "Peak MB", peakMB, atMost, 300},
	{"memory-cat", "Peak MB", peakMB, atMost, 300},
	{"memory-output", "Peak MB", peakMB, atMost, 120},
	{"copy", "Times scp's speed", speedOver(openSSH), atLeast, 0.8},
	{"fetch", "Times scp's speed", speedOver(openSSH), atLeast, 0.8},
}

func (r *results) markdown() string {
	var b strings.Builder
	b.WriteString("\n| Workload | Engine | Median | Spread | Runs | Processor | Peak memory | Against Playwarden |\n|---|---|--:|--:|--:|--:|--:|--:|\n")
	for _, s := range r.Rows {
		title := s.Title
		for _, e := range engines {
			sum := r.summary(s.ID, e)
			if sum.runs == 0 {
				continue
			}
			spread, ratio := "", ""
			if sum.runs > 1 {
				spread = figure(sum.least) + "–" + figure(sum.most) + " s"
			}
			if times := sum.median / r.median(s.ID, playwarden); e != playwarden && !math.IsNaN(times) {
				ratio = figure(times) + "×"
			}
			fmt.Fprintf(&b, "| %s | %s | %s s | %s | %d | %s s | %.0f MB | %s |\n",
				title, e.title(), figure(sum.median), spread, sum.runs, figure(sum.processor), sum.peakMB, ratio)
			title = ""
		}
	}
	b.WriteString("\nEvery run ended with the same recap for its workload, whatever the engine. Processor time is that of the controller's\n" +
		"processes. Peak memory is the resident size of the largest one, which leaves out the other workers of a peer.\n")
	b.WriteString("\n| Workload | Figure | Target | Measured | Met |\n|---|---|--:|--:|---|\n")
	for _, t := range targets {
		if title := r.find(t.row).Title; title != "" {
			fmt.Fprintf(&b, "| %s | %s | %s |\n", title, t.what, t.verdict(t.figure(r, t.row)))
		}
	}
	return b.String()
}

// verdict fills the last three columns.
func (t target) verdict(measured float64) string {
	sign, met := "≤", measured <= t.bound
	if t.atLeast {
		sign, met = "≥", measured >= t.bound
	}
	switch bound := fmt.Sprint(sign, " ", t.bound); {
	case math.IsNaN(measured):
		return bound + " | | not measured"
	case met:
		return bound + " | " + figure(measured) + " | yes"
	default:
		return bound + " | " + figure(measured) + " | **no**"
	}
}

// figure gives about three digits.
func figure(f float64) string {
	decimals := 3
	for _, limit := range []float64{1, 10, 100} {
		if f >= limit {
			decimals--
		}
	}
	return strconv.FormatFloat(f, 'f', decimals, 64)
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return thousands(n) + " " + noun
}
