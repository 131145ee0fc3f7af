package main

import (
	"fmt"
	"html"
	"strings"
)

// charted are the rows in which there are peers to compare with.
var charted = []string{"converge", "converge-first", "roles", "commands", "controller", "hello"}

// The colours are mid-tones, which show on a white page and on a black one.
const textColour = "#797f87"

var barColours = map[engine]string{playwarden: "#2da44e", ansibleCore: "#d1603d", mitogen: "#4184e4", openSSH: "#8c959f"}

// chart draws a bar for each median, as SVG. Each workload has a linear scale of its own.
func (r *results) chart() string {
	const width, left, longest, line = 720, 120, 520.0, 20
	var b strings.Builder
	y := 0
	for _, id := range charted {
		var shown []engine
		slowest := 0.0
		for _, e := range engines {
			if sum := r.summary(id, e); sum.runs > 0 {
				shown, slowest = append(shown, e), max(slowest, sum.median)
			}
		}
		if len(shown) == 0 {
			continue
		}
		y += line
		fmt.Fprintf(&b, `<text x="4" y="%d" font-weight="bold">%s</text>`+"\n", y, html.EscapeString(strings.ReplaceAll(r.find(id).Title, "`", "")))
		for _, e := range shown {
			y += line
			length := max(1.5, longest*r.median(id, e)/slowest)
			fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y, e.title())
			fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%.1f" height="14" fill="%s"/>`, left, y-12, length, barColours[e])
			fmt.Fprintf(&b, `<text x="%.1f" y="%d">%s s</text>`+"\n", left+length+6, y, figure(r.median(id, e)))
		}
		y += line / 2
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="14" fill="%s">
<title>Median seconds for each workload. Shorter is better.</title>
%s</svg>
`, width, y, textColour, b.String())
}
