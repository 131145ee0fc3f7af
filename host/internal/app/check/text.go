package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
)

const (
	// fewPlaces is how many places of a finding the short text shows.
	fewPlaces = 3
	lineWidth = 110
)

// Text returns the report for people: whether the run will start, and then the parts, the most pressing last.
// In full it has every place.
func (r *Report) Text(full bool) string {
	var b strings.Builder
	b.WriteString(r.headline() + "\n\n")
	writePlugins(&b, r.Plugins)
	stoppers := slices.DeleteFunc(slices.Concat(r.PythonOnTarget, r.Unsupported), func(f *Finding) bool { return !f.StopsRun })
	others := func(findings []*Finding) []*Finding { return slices.DeleteFunc(slices.Clone(findings), stopsRun) }
	for _, part := range []struct {
		title    string
		findings []*Finding
	}{
		{"Runs natively", r.Native}, {"Followed by guess", r.Guessed}, {"Not followed", r.NotFollowed},
		{"Needs Python on the target", others(r.PythonOnTarget)}, {"Needs Python on the controller", r.PythonOnController},
		{"Not supported, and fails if it is reached", others(r.Unsupported)}, {"Keeps the run from starting", stoppers},
	} {
		if len(part.findings) == 0 {
			continue
		}
		fmt.Fprintf(&b, "%s (%d)\n", part.title, len(part.findings))
		if part.findings[0].Status == Native && !full {
			writeNames(&b, part.findings)
		} else {
			writeFindings(&b, part.findings, full)
		}
		b.WriteByte('\n')
	}
	fmt.Fprintf(&b, "native: %d, Python on the target: %d, Python on the controller: %d, not supported: %d, not followed: %d\n",
		len(r.Native), len(r.PythonOnTarget), len(r.PythonOnController), len(r.Unsupported), len(r.NotFollowed))
	return b.String()
}

// writeNames writes a paragraph of names for each kind.
func writeNames(b *strings.Builder, findings []*Finding) {
	line := ""
	for i, f := range findings {
		name := fqcn.Short(f.Name)
		switch {
		case i == 0 || f.Kind != findings[i-1].Kind:
			if i > 0 {
				b.WriteString(line + "\n")
			}
			line = "  " + f.Kind + ": " + name
		case len(line)+len(name) > lineWidth:
			b.WriteString(line + ",\n")
			line = "    " + name
		default:
			line += ", " + name
		}
	}
	b.WriteString(line + "\n")
}

// writeFindings gives advice that several findings share once, after the last of them.
func writeFindings(b *strings.Builder, findings []*Finding, full bool) {
	for i, f := range findings {
		head := f.Reason
		if f.Name != "" {
			head = f.Kind + " " + f.Name
			if f.File != "" && !strings.Contains(f.Reason, f.File) {
				head += " (" + f.File + ")"
			}
			if f.Reason != "" {
				head += ": " + f.Reason
			}
		}
		fmt.Fprintf(b, "  %s\n", head)
		for n, place := range f.Places {
			if n == fewPlaces && !full {
				fmt.Fprintf(b, "      and %d more (-v shows all)\n", len(f.Places)-n)
				break
			}
			fmt.Fprintf(b, "      %s\n", place)
		}
		if f.Advice != "" && (i+1 == len(findings) || findings[i+1].Advice != f.Advice) {
			fmt.Fprintf(b, "    hint: %s\n", f.Advice)
		}
	}
}
