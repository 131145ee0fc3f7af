package pymodule

import (
	"slices"
	"strings"
)

// importStatement is "import module" or "from ..module import names".
type importStatement struct {
	// dots counts those before a relative module.
	dots   int
	module string
	names  []string
	// late says that it comes after a function or a class, and so may run at any time, or never.
	late bool
}

// wantsModuleUtils reports whether the statement marks its file as a Python module.
func (s importStatement) wantsModuleUtils() bool {
	if s.dots > 0 {
		return s.dots > 1
	}
	parts := strings.Split(s.module, ".")
	return (parts[0] == "ansible" || parts[0] == collectionsPackage) && slices.Contains(append(parts, s.names...), "module_utils")
}

// scanImports returns every import of a Python source, however deep in functions and conditions it stands.
func scanImports(text string) []importStatement {
	var found []importStatement
	var words []string
	late := false
	for t := (tokenizer{rest: text}); t.rest != ""; {
		// An import holds no colon, so one ends the head of "try: import x".
		if word := t.next(); word != "\n" && word != ";" && word != ":" {
			words = append(words, word)
			continue
		}
		late = late || slices.Contains(words, "def") || slices.Contains(words, "class")
		found, words = append(found, parseImport(words, late)...), words[:0]
	}
	return append(found, parseImport(words, late)...)
}

// parseImport returns nothing for the words of any other statement.
func parseImport(words []string, late bool) []importStatement {
	keyword := slices.Index(words, "import")
	if keyword < 0 {
		return nil
	}
	var names []string
	for item := range strings.SplitSeq(strings.Join(words[keyword+1:], " "), ",") {
		name, _, _ := strings.Cut(item, " as ")
		if name = strings.Trim(strings.ReplaceAll(name, " ", ""), "()*"); name != "" {
			names = append(names, name)
		}
	}
	if words[0] == "from" {
		written := strings.Join(words[1:keyword], "")
		module := strings.TrimLeft(written, ".")
		return []importStatement{{dots: len(written) - len(module), module: module, names: names, late: late}}
	}
	var statements []importStatement
	if keyword == 0 {
		for _, name := range names {
			statements = append(statements, importStatement{module: name, late: late})
		}
	}
	return statements
}

// tokenizer cuts Python into names and single other characters. It drops comments, the content of strings, and the
// line ends that end no statement.
type tokenizer struct {
	rest  string
	depth int
}

func (t *tokenizer) next() string {
	for t.rest != "" {
		switch c := t.rest[0]; {
		case c == '#':
			t.take(strings.IndexByte(t.rest, '\n'))
		case c == '\\':
			t.rest = strings.TrimPrefix(strings.TrimPrefix(t.rest[1:], "\r"), "\n")
		case c == '\'' || c == '"':
			t.skipString()
			return `"`
		case c <= ' ' && (c != '\n' || t.depth > 0):
			t.take(1)
		case inName(rune(c)):
			return t.take(strings.IndexFunc(t.rest, func(r rune) bool { return !inName(r) }))
		default:
			if strings.IndexByte("([{", c) >= 0 {
				t.depth++
			} else if strings.IndexByte(")]}", c) >= 0 {
				t.depth = max(0, t.depth-1)
			}
			return t.take(1)
		}
	}
	return "\n"
}

func inName(r rune) bool {
	return r == '_' || r >= 0x80 || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// take removes so many bytes and returns them, or all if n is negative.
func (t *tokenizer) take(n int) string {
	if n < 0 || n > len(t.rest) {
		n = len(t.rest)
	}
	taken := t.rest[:n]
	t.rest = t.rest[n:]
	return taken
}

func (t *tokenizer) skipString() {
	quote := t.take(1)
	if strings.HasPrefix(t.rest, quote+quote) {
		quote += t.take(2)
	}
	for t.rest != "" {
		switch {
		case strings.HasPrefix(t.rest, quote):
			t.take(len(quote))
			return
		case t.rest[0] == '\n' && len(quote) == 1:
			return
		case strings.HasPrefix(t.rest, "\\\r\n"):
			t.take(3)
		case t.rest[0] == '\\':
			t.take(2)
		default:
			t.take(1)
		}
	}
}
