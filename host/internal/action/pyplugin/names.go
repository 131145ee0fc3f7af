package pyplugin

import (
	"regexp"
	"slices"
	"strings"
)

// source is a file of filters or tests.
type source struct {
	path string
	// names holds what it defines if certain is set, and otherwise what it seems to define.
	names   map[string]bool
	certain bool
}

// token matches a comment, a string, a word, or any other character but a blank.
var token = regexp.MustCompile(`(?s)#[^\n]*|[rRuU]?(?:""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\w+|[^ \t\r]`)

// readNames reads the names of a file's filters or tests without running it. It is certain of them if the file has
// one method that lists them, which returns a dictionary that is written out.
func readNames(kind Kind, text string) (names map[string]bool, certain bool) {
	class := map[Kind]string{Filter: "FilterModule", Test: "TestModule"}[kind]
	if !strings.Contains(text, class) {
		return nil, true
	}
	tokens := tokenize(text)
	var bodies [][]string
	for i := range tokens {
		if startsWith(tokens[i:], "def", string(kind)+"s", "(") {
			rest := skipBrackets(tokens[i+2:])
			bodies = append(bodies, rest[slices.Index(rest, ":")+1:])
		}
	}
	if len(bodies) == 1 {
		if names, ok := returnedKeys(bodies[0]); ok {
			return names, true
		}
	}
	names = map[string]bool{}
	for i := 1; i+1 < len(tokens); i++ {
		if name, quoted := unquote(tokens[i]); tokens[i-1] == "def" || quoted && (tokens[i+1] == ":" || startsWith(tokens[i+1:], "]", "=")) {
			names[name] = true
		}
	}
	return names, false
}

// tokenize leaves out comments, and the line ends inside brackets.
func tokenize(text string) []string {
	var tokens []string
	depth := 0
	for _, t := range token.FindAllString(text, -1) {
		if depth += nesting(t); t[0] != '#' && (t != "\n" || depth <= 0) {
			tokens = append(tokens, t)
		}
	}
	return append(tokens, "\n")
}

// returnedKeys reads a body that is "return DICT", or "name = DICT" and "return name".
func returnedKeys(body []string) (map[string]bool, bool) {
	body = skipBlank(body)
	if startsWith(body, "return") {
		names, rest := dictKeys(body[1:])
		return names, startsWith(rest, "\n")
	}
	if len(body) < 2 || body[1] != "=" {
		return nil, false
	}
	names, rest := dictKeys(body[2:])
	return names, startsWith(skipBlank(rest), "return", body[0], "\n")
}

// dictKeys reads {"key": ...} or dict(key=...), and returns what follows it. That is nil for anything else.
func dictKeys(tokens []string) (names map[string]bool, rest []string) {
	separator, closing := ":", "}"
	if startsWith(tokens, "dict", "(") {
		tokens, separator, closing = tokens[1:], "=", ")"
	} else if !startsWith(tokens, "{") {
		return nil, nil
	}
	names = map[string]bool{}
	for tokens = tokens[1:]; !startsWith(tokens, closing); {
		if len(tokens) < 2 || tokens[1] != separator {
			return nil, nil
		}
		name, quoted := unquote(tokens[0])
		if quoted != (separator == ":") {
			return nil, nil
		}
		names[name] = true
		for len(tokens) > 0 && tokens[0] != "," && tokens[0] != closing {
			tokens = skipBrackets(tokens)
		}
		if startsWith(tokens, ",") {
			tokens = tokens[1:]
		}
	}
	return names, tokens[1:]
}

// skipBlank skips line ends and docstrings.
func skipBlank(tokens []string) []string {
	for len(tokens) > 0 {
		if _, quoted := unquote(tokens[0]); !quoted && tokens[0] != "\n" {
			break
		}
		tokens = tokens[1:]
	}
	return tokens
}

// skipBrackets skips a token, and if that opens a bracket, everything up to its end.
func skipBrackets(tokens []string) []string {
	depth := 0
	for i, t := range tokens {
		if depth += nesting(t); depth <= 0 {
			return tokens[i+1:]
		}
	}
	return nil
}

func nesting(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func unquote(token string) (text string, quoted bool) {
	start := strings.IndexAny(token, `"'`)
	if start < 0 {
		return token, false
	}
	return strings.Trim(token[start:], `"'`), true
}

func startsWith(tokens []string, prefix ...string) bool {
	return len(tokens) >= len(prefix) && slices.Equal(tokens[:len(prefix)], prefix)
}
