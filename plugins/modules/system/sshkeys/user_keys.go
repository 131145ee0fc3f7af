package sshkeys

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
)

// A userKey is a line of authorized_keys. Its data tells it from others.
type userKey struct{ options, kind, data, comment string }

// kindPrefixes start the names of OpenSSH's types of key, and none of its options.
var kindPrefixes = []string{"ssh-", "ecdsa-sha2-", "rsa-sha2-", "sk-", "webauthn-sk-"}

func parseUserKey(line string) (key userKey, ok bool) {
	words := splitOutsideQuotes(line, " \t\r\n")
	i := slices.IndexFunc(words, func(word string) bool {
		return slices.ContainsFunc(kindPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
	})
	if i < 0 || i == len(words)-1 || words[0][0] == '#' {
		return key, false
	}
	comment := strings.Fields(strings.Join(words[i+2:], " "))
	return userKey{strings.Join(words[:i], " "), words[i], words[i+1], strings.Join(comment, " ")}, true
}

// String has a space after the data even without a comment, so that a file is the same whichever engine wrote it.
func (k userKey) String() string {
	return strings.TrimPrefix(k.options+" "+k.kind+" "+k.data+" "+k.comment, " ")
}

// equal disregards the order of the options, and the spaces in the comment.
func (k userKey) equal(other userKey) bool {
	options := func(k userKey) []string { return slices.Sorted(slices.Values(splitOutsideQuotes(k.options, ", "))) }
	return k.kind == other.kind && k.data == other.data && slices.Equal(options(k), options(other)) &&
		slices.Equal(strings.Fields(k.comment), strings.Fields(other.comment))
}

// splitOutsideQuotes cuts text at the separators that are not between double quotes, and drops empty parts.
func splitOutsideQuotes(text, separators string) (parts []string) {
	start, quoted := 0, false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || !quoted && strings.IndexByte(separators, text[i]) >= 0:
			if i > start {
				parts = append(parts, text[start:i])
			}
			start = i + 1
		case strings.HasPrefix(text[i:], `\"`):
			i++
		case text[i] == '"':
			quoted = !quoted
		}
	}
	return parts
}

// edit returns the file's text as the task wants it. A key that changes moves to the end.
func (a *authorizedArgs) edit(text string, keys []userKey) string {
	wanted, there := map[string]userKey{}, map[string]bool{}
	for _, key := range keys {
		wanted[key.data] = key
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		old, _ := parseUserKey(line)
		switch key, meant := wanted[old.data]; {
		case meant && a.State != absent && old.equal(key):
			there[key.data] = true
		case meant, a.Exclusive && a.State != absent && strings.TrimSpace(line) != "":
			continue
		}
		kept.WriteString(line)
	}
	text = kept.String()
	for _, key := range keys {
		if a.State != absent && !there[key.data] {
			text, there[key.data] = textfile.Append(text, wanted[key.data].String()), true
		}
	}
	return text
}
