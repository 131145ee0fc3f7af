package events

import (
	"regexp"

	"github.com/playwarden/playwarden/internal/printable"
)

// style matches the sequences that set a colour, a weight or an underline. None of them hides text or moves the cursor.
var style = regexp.MustCompile(`\x1b\[(?:` + attribute + `(?:;` + attribute + `)*)?m`)

const attribute = `(?:[34]8;5;\d{1,3}|[34]8;2(?:;\d{1,3}){3}|0?[0-47]|2[2-47]|[349][0-79]|10[0-7])`

// sanitize makes what a callback that is not built in has printed safe for a terminal, since it may be a target's text as
// it came. Styles stay if the run has colours, and are left out if not.
func sanitize(printed []printout, color bool) []printout {
	var joined []printout
	for _, p := range printed {
		if last := len(joined) - 1; last >= 0 && joined[last].stream == p.stream {
			joined[last].text = append(joined[last].text, p.text...)
		} else {
			joined = append(joined, printout{p.stream, append([]byte(nil), p.text...)})
		}
	}
	for i, p := range joined {
		var out []byte
		done := 0
		for _, at := range style.FindAllIndex(p.text, -1) {
			out = append(out, printable.Text(string(p.text[done:at[0]]))...)
			done = at[1]
			if color {
				out = append(out, p.text[at[0]:at[1]]...)
			}
		}
		out = append(out, printable.Text(string(p.text[done:]))...)
		joined[i].text = out
	}
	return joined
}
