package request

import (
	"os"
	"strings"
)

// netrc returns what the user's .netrc has for a host, or else its default.
func (c Client) netrc(host string) (user, password string) {
	text, _ := os.ReadFile(c.abs(c.Netrc)) // Most users have none.
	entries := parseNetrc(string(text))
	entry, found := entries[strings.ToLower(host)]
	if !found {
		entry = entries[""]
	}
	return entry.user, entry.password
}

type netrcEntry struct{ user, password string }

// parseNetrc returns the entries by machine, with the default one under "".
func parseNetrc(text string) map[string]netrcEntry {
	entries := map[string]netrcEntry{}
	machine := "\n" // No host has this name, so what stands before the first machine goes nowhere.
	for text = strings.ReplaceAll(text, "\r\n", "\n"); text != ""; {
		var key string
		key, text = nextWord(text)
		entry := entries[machine]
		switch key {
		case "machine":
			machine, text = nextWord(text)
			if machine = strings.ToLower(machine); machine == "" {
				return entries
			}
			entry = netrcEntry{}
		case "default":
			machine, entry = "", netrcEntry{}
		case "login", "user":
			entry.user, text = nextWord(text)
		case "password":
			entry.password, text = nextWord(text)
		case "account":
			_, text = nextWord(text)
		case "macdef":
			_, text, _ = strings.Cut(text, "\n\n")
		default:
			if strings.HasPrefix(key, "#") { // Only here, since a password may start with that sign.
				_, text, _ = strings.Cut(text, "\n")
			}
		}
		entries[machine] = entry
	}
	return entries
}

// nextWord reads up to white space, or between double quotes. A backslash takes the next character as it is.
func nextWord(text string) (word, rest string) {
	ends := " \t\n"
	text, quoted := strings.CutPrefix(strings.TrimLeft(text, ends), `"`)
	if quoted {
		ends = `"`
	}
	var out []byte
	for ; text != "" && strings.IndexByte(ends, text[0]) < 0; text = text[1:] {
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
		}
		out = append(out, text[0])
	}
	return string(out), strings.TrimPrefix(text, `"`)
}
