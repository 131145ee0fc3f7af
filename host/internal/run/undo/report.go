package undo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/internal/printable"
)

// grouped has texts in the order in which they came, each with the hosts that it is about.
type grouped struct {
	texts []string
	hosts map[string][]string
}

func (g *grouped) add(text string, hosts ...string) {
	if g.hosts == nil {
		g.hosts = map[string][]string{}
	}
	if g.hosts[text] == nil {
		g.texts = append(g.texts, text)
	}
	g.hosts[text] = append(g.hosts[text], hosts...)
}

func (g *grouped) hostsOf(text string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(g.hosts[text]))), ", ")
}

// writeSection writes a heading, and each text with its hosts.
func (g *grouped) writeSection(out *strings.Builder, heading string) {
	if len(g.texts) == 0 {
		return
	}
	fmt.Fprintf(out, "%s:\n", heading)
	for _, text := range g.texts {
		fmt.Fprintf(out, "  %s  [%s]\n", text, g.hostsOf(text))
	}
	out.WriteString("\n")
}

// writeResults writes each machine's lines under its hosts. Machines that have the same lines share them.
func writeResults(out *strings.Builder, results []Result) {
	var blocks grouped
	for _, r := range results {
		lines := slices.Clone(r.changes)
		for _, path := range slices.Sorted(maps.Keys(r.Left)) {
			lines = append(lines, fmt.Sprintf("%-8s %s: %s", "leave", shownPath(path), printable.Line(r.Left[path])))
		}
		for _, path := range slices.Sorted(maps.Keys(r.Failed)) {
			lines = append(lines, fmt.Sprintf("%-8s %s: %s", "FAILED", shownPath(path), printable.Line(r.Failed[path])))
		}
		for _, path := range slices.Sorted(slices.Values(r.Unlinked)) {
			lines = append(lines, fmt.Sprintf("%-8s %s: it was a hard link, and no other name of that file was found as it was", "copied", shownPath(path)))
		}
		if r.ReloadedSSHD {
			lines = append(lines, "reloaded sshd, which refused new logins with the configuration that it still had")
		}
		if r.Err != nil {
			lines = append(lines, fmt.Sprintf("%-8s %s", "STOPPED", diag.Format(r.Err)))
		}
		if len(lines) > 0 {
			blocks.add("  "+strings.Join(lines, "\n  "), r.Hosts...)
		}
	}
	for _, text := range blocks.texts {
		fmt.Fprintf(out, "%s:\n%s\n\n", blocks.hostsOf(text), text)
	}
}

// Totals sums results up.
type Totals struct {
	Restored, Left, Failed int
	// Errors has what stopped each machine that was stopped.
	Errors []error
}

// Sum returns the totals of results.
func Sum(results []Result) (t Totals) {
	for _, r := range results {
		t.Restored, t.Left, t.Failed = t.Restored+len(r.Restored), t.Left+len(r.Left), t.Failed+len(r.Failed)
		if r.Err != nil {
			t.Errors = append(t.Errors, r.Err)
		}
	}
	return t
}

func (t Totals) rest(left string) (text string) {
	if t.Left > 0 {
		text += fmt.Sprintf(", %d %s", t.Left, left)
	}
	if t.Failed > 0 {
		text += fmt.Sprintf(", %d failed", t.Failed)
	}
	if len(t.Errors) > 0 {
		text += ", " + count(len(t.Errors), "machine") + " not finished"
	}
	return text
}

// DescribePreview returns what is shown before anything is restored. It holds text from targets, as it came.
func (u *Undoer) DescribePreview(results []Result) string {
	var out strings.Builder
	if len(u.runs) > 1 {
		fmt.Fprintf(&out, "This log holds %d runs, from %s to %s.\n\n", len(u.runs), u.runs[0], u.runs[len(u.runs)-1])
	}
	writeResults(&out, results)
	var tasks, handlers grouped
	for _, number := range slices.Sorted(maps.Keys(u.outside)) {
		if task := u.outside[number]; u.Selects(task.Host) {
			tasks.add(printable.Line(task.Task+" ("+task.Module+")"), task.Host)
		}
	}
	for _, n := range u.notified {
		if u.Selects(n.Host) {
			handlers.add(printable.Line(n.Name), n.Host)
		}
	}
	tasks.writeSection(&out, "Cannot be taken back")
	handlers.writeSection(&out, "Handlers that the run triggered")
	totals := Sum(results)
	fmt.Fprintf(&out, "%s to restore%s.\n", count(totals.Restored, "path"), totals.rest("to leave alone"))
	return out.String()
}

// DescribeOutcome is DescribePreview for what Restore has done.
func DescribeOutcome(results []Result) string {
	var out strings.Builder
	writeResults(&out, results)
	totals := Sum(results)
	fmt.Fprintf(&out, "%s restored%s.\n", count(totals.Restored, "path"), totals.rest("left alone"))
	return out.String()
}
