// Package shellwords splits and quotes words as Python's shlex does in POSIX mode. Nothing is expanded.
package shellwords

import (
	"errors"
	"strings"
)

// The ways in which a text can fail to split.
var (
	ErrOpenQuote      = errors.New("a quotation mark is never closed")
	ErrFinalBackslash = errors.New("nothing follows the final backslash")
)

// Split returns the words of s. A # is an ordinary character.
func Split(s string) ([]string, error) { return split(s, false) }

// SplitComments is Split, except that an unquoted # starts a comment, even inside a word.
func SplitComments(s string) ([]string, error) { return split(s, true) }

func split(s string, comments bool) ([]string, error) {
	var words []string
	var word []byte
	inWord := false
	finish := func() {
		if inWord {
			words = append(words, string(word))
		}
		word, inWord = word[:0], false
	}
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			finish()
		case c == '#' && comments:
			finish()
			for i < len(s) && s[i] != '\n' {
				i++
			}
		case c == '\\':
			if i++; i == len(s) {
				return nil, ErrFinalBackslash
			}
			word, inWord = append(word, s[i]), true
		case c == '\'' || c == '"':
			if word, i = appendQuoted(word, s, i); i == len(s) {
				return nil, ErrOpenQuote
			}
			inWord = true
		default:
			word, inWord = append(word, c), true
		}
	}
	finish()
	return words, nil
}

// appendQuoted appends the text of the quotation that opens at s[open], and returns the index of its end.
func appendQuoted(word []byte, s string, open int) ([]byte, int) {
	quote, i := s[open], open+1
	for ; i < len(s) && s[i] != quote; i++ {
		if quote == '"' && s[i] == '\\' && i+1 < len(s) && (s[i+1] == '"' || s[i+1] == '\\') {
			i++
		}
		word = append(word, s[i])
	}
	return word, i
}

// Quote returns s as one word for a POSIX shell.
func Quote(s string) string {
	if s != "" && !strings.ContainsFunc(s, needsQuotes) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'"'"'`) + "'"
}

func needsQuotes(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("_@%+=:,./-", r)
}

// Join returns a command line that Split turns back into words.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
