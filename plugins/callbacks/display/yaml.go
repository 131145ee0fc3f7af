package display

import (
	"strings"

	"github.com/playwarden/playwarden/internal/yamltext"
	"github.com/playwarden/playwarden/sdk/callback"
)

func (f format) asYAML(result callback.Value) string {
	margin := "\n" + strings.Repeat(" ", f.indent)
	var out strings.Builder
	for line := range strings.Lines(yamltext.Emit(f.node(result), yamltext.Layout{Indent: f.indent})) {
		if line == "\n" {
			out.WriteString(line)
		} else {
			out.WriteString(margin + strings.TrimSuffix(line, "\n"))
		}
	}
	return out.String()
}

func (f format) node(v callback.Value) yamltext.Node {
	var n yamltext.Node
	switch text := v.Text(); {
	case v.IsObject():
		n.Kind = yamltext.Mapping
		for _, m := range sortedMembers(v) {
			n.Items = append(n.Items, yamltext.Node{Text: m.key}, f.node(m.value))
		}
	case v.IsArray():
		n.Kind = yamltext.Sequence
		for item := range v.Items() {
			n.Items = append(n.Items, f.node(item))
		}
	case !v.IsString():
		n.Tag, n.Text = yamltext.ImplicitTag(string(v)), string(v)
		if n.Tag == "" {
			return yamltext.Float(text)
		}
	case f.pretty != "false" && strings.ContainsAny(text, "\n\r"):
		n.Text, n.Style = readable(text), '|'
	default:
		n.Text = text
	}
	return n
}

// readable gives up what would keep text from being written as a block: tabs, control characters, and the spaces
// that end a line.
func readable(text string) string {
	const tabStop = 8
	var lines []string
	for line := range strings.Lines(strings.TrimRight(text, " \t\r\n")) {
		var out []rune
		for _, r := range line {
			switch {
			case r == '\t':
				out = append(out, []rune(strings.Repeat(" ", tabStop-len(out)%tabStop))...)
			case r >= ' ' && r <= '~' || r >= 0xa0:
				out = append(out, r)
			}
		}
		lines = append(lines, strings.TrimRight(string(out), " "))
	}
	return strings.Join(lines, "\n")
}
