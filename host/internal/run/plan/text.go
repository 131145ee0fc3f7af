package plan

import (
	"fmt"
	"strings"
)

// namedAtMost is how many hosts or paths one entry names, unless all are asked for.
const namedAtMost = 12

// Text returns the report for people. With all, no list of names is cut short.
func (r *Report) Text(all bool) string {
	var out strings.Builder
	names := func(list []string) string {
		if all || len(list) <= namedAtMost {
			return strings.Join(list, ", ")
		}
		return fmt.Sprintf("%s and %d more", strings.Join(list[:namedAtMost], ", "), len(list)-namedAtMost)
	}
	for _, file := range r.Files {
		fmt.Fprintf(&out, "%s %s [%s]", file.Action, file.Path, names(file.Hosts))
		if len(file.Details) > 0 {
			out.WriteString(": " + strings.Join(file.Details, ", "))
		}
		out.WriteString("\n")
		for line := range strings.Lines(file.Diff) {
			out.WriteString("    " + line)
		}
	}
	for l := packages; l <= failures; l++ {
		s := r.section(l)
		if len(*s.steps) == 0 {
			continue
		}
		paragraph(&out, s.title+":")
		for _, step := range *s.steps {
			fmt.Fprintf(&out, "  %s (%s) [%s]", step.Task, step.Place, names(step.Hosts))
			if step.Detail != "" {
				out.WriteString(": " + step.Detail)
			}
			if len(step.Files) > 0 {
				out.WriteString("; it may write " + names(step.Files))
			}
			out.WriteString("\n")
		}
	}
	paragraph(&out, r.Summary)
	return out.String()
}

// paragraph writes a line, after an empty one unless it is the first.
func paragraph(out *strings.Builder, line string) {
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	out.WriteString(line + "\n")
}
