package diag

import (
	"fmt"
	"strings"
)

// quoteWidth is how many characters of a source line are shown on each side of the position.
const quoteWidth = 100

// Format returns err as the user sees it: each problem with its source line and its hint. There is no final newline.
func Format(err error) string {
	var problems List
	problems.Add(err)
	parts := make([]string, len(problems))
	for i, problem := range problems {
		parts[i] = problem.Error() + quote(problem.Pos)
		if problem.Hint != "" {
			parts[i] += "\nhint: " + problem.Hint
		}
	}
	return strings.Join(parts, "\n\n")
}

func quote(pos Pos) string {
	source, col := withoutCredentials(sourceLine(pos), int(pos.Col)-1)
	line := []rune(strings.ReplaceAll(source, "\t", " "))
	if len(line) == 0 {
		return ""
	}
	col = min(max(col, 0), len(line))
	from, to := max(col-quoteWidth, 0), min(col+quoteWidth, len(line))
	text := fmt.Sprintf("\n%5d | %s", pos.Line, string(line[from:to]))
	if pos.Col > 0 {
		text += fmt.Sprintf("\n%5s | %*s^", "", col-from, "")
	}
	return text
}

func sourceLine(pos Pos) string {
	if pos.File == nil {
		return ""
	}
	var number int32
	for line := range strings.Lines(pos.File.Text) {
		if number++; number == pos.Line {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}
