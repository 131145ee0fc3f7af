package textfile

import "strings"

// Unix turns every line end, whether CRLF or a lone CR, into LF.
func Unix(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Lines splits text after each LF, CRLF or lone CR. Joining the lines gives the text again.
func Lines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+2) // with room for one that an edit adds
	start := 0
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			lines, start = append(lines, text[start:i+1]), i+1
		}
	}
	if start < len(text) {
		lines = append(lines, text[start:])
	}
	return lines
}

// Ended returns a line with a final LF, which it may already have.
func Ended(line string) string {
	if strings.HasSuffix(line, "\n") {
		return line
	}
	return line + "\n"
}

// Append returns text with more lines after it. A last line without an end gets one first.
func Append(text string, lines ...string) string {
	for _, line := range lines {
		if text != "" {
			text = Ended(text)
		}
		text += Ended(line)
	}
	return text
}
