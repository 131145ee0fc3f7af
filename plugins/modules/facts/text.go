package main

import (
	"iter"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/sdk/module"
)

// unknown is the value of a fact that could not be found out.
const unknown = "NA"

// object returns an object of alternating keys and values.
func object(pairs ...any) *module.Object {
	o := module.NewObject()
	for i := 0; i < len(pairs); i += 2 {
		o.Set(pairs[i].(string), pairs[i+1])
	}
	return o
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// number returns the number that text starts with, as in "512 kB", or zero.
func number(text string) int64 {
	word, _, _ := strings.Cut(text, " ")
	n, _ := strconv.ParseInt(word, 10, 64)
	return n
}

// before returns what comes before the first separator, or all of text.
func before(text, separator string) string {
	head, _, _ := strings.Cut(text, separator)
	return head
}

// pairs yields the trimmed key and value of each line that has the separator and is no comment.
func pairs(text, separator string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(text) {
			key, v, found := strings.Cut(line, separator)
			key = strings.TrimSpace(key)
			if found && !strings.HasPrefix(key, "#") && !yield(key, strings.TrimSpace(v)) {
				return
			}
		}
	}
}

// settings reads a file of NAME=value lines, such as os-release.
func settings(text string) map[string]string {
	all := map[string]string{}
	for name, v := range pairs(text, "=") {
		all[name] = strings.Trim(v, `"'`)
	}
	return all
}

// rows yields the words of each line that has at least so many.
func rows(text string, least int) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(text) {
			if words := strings.Fields(line); len(words) >= least && !yield(words) {
				return
			}
		}
	}
}
