package events

import "testing"

func TestSanitizeKeepsOnlyStyles(t *testing.T) {
	pieces := []string{"\x1b[0;32mok\x1b[m \x1b[38;5;8m\xc3", "\xa9\x1b[8m\x1b[1;8m\x1b[2J\x1b", "]0;t\a\r\n"}
	const rest = "é" + `\u001b[8m\u001b[1;8m\u001b[2J\u001b]0;t\u0007` + "\r\n"
	for color, want := range map[bool]string{true: "\x1b[0;32mok\x1b[m \x1b[38;5;8m" + rest, false: "ok " + rest} {
		var printed []printout
		for _, piece := range pieces {
			printed = append(printed, printout{1, []byte(piece)})
		}
		if got := sanitize(printed, color); len(got) != 1 || string(got[0].text) != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}
