package jsontext

import "strings"

// ValueEnd returns the length of the value that text starts with. It checks nothing: a string or a container that is
// never closed takes all the rest.
func ValueEnd(text string) int {
	switch {
	case text == "":
		return 0
	case text[0] == '"':
		return StringEnd(text, 0)
	case text[0] == '{' || text[0] == '[':
		return containerEnd(text)
	}
	end := 0
	for end < len(text) && text[end] > ' ' && text[end] != ',' && text[end] != '}' && text[end] != ']' {
		end++
	}
	return end
}

// StringEnd returns where the string whose opening quote is at an offset ends. It leaves the scanning to IndexByte,
// because a loop in Go is many times slower under Wasm.
func StringEnd(text string, start int) int {
	for end := start + 1; ; {
		quote := strings.IndexByte(text[end:], '"')
		if quote < 0 {
			return len(text)
		}
		end += quote + 1
		backslashes := 0
		for text[end-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end
		}
	}
}

func containerEnd(text string) int {
	for end, depth := 0, 0; end < len(text); end++ {
		switch text[end] {
		case '"':
			end = StringEnd(text, end) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return end + 1
			}
		}
	}
	return len(text)
}
