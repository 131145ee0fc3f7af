// Package filemode reads permissions as playbooks write them: a number, octal digits, or chmod's symbolic form.
package filemode

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/sdk/module"
)

const allBits = 0o7777

// Mode is the value of an option such as mode. The zero value leaves permissions alone.
type Mode struct {
	text string
	// number says that the value was not a string.
	number bool
}

// Parse returns the mode that text spells. Apply reports what is wrong with it.
func Parse(text string) Mode { return Mode{text: text} }

// Of returns the mode that sets exactly these bits.
func Of(bits uint32) Mode { return Mode{text: Format(bits)} }

// Format writes bits as results show them, such as 0644 or 02755.
func Format(bits uint32) string {
	digits := strconv.FormatUint(uint64(bits), 8)
	return "0000"[:max(1, 4-len(digits))] + digits
}

// UnmarshalJSON takes a string or a number. A number is the bits themselves, so 644 is not 0644.
func (m *Mode) UnmarshalJSON(data []byte) error {
	if bits, err := strconv.ParseUint(string(data), 10, 32); err == nil {
		*m = Mode{text: Format(uint32(bits)), number: true}
	} else if json.Unmarshal(data, &m.text) != nil {
		return invalid(string(data))
	}
	return nil
}

// IsSet reports whether a mode was given.
func (m Mode) IsSet() bool { return m.text != "" }

// IsNumber reports whether the mode was written as a number, and not as a string.
func (m Mode) IsNumber() bool { return m.number }

// IsPreserve reports whether the mode is the word with which copy and template ask for their source's.
func (m Mode) IsPreserve() bool { return m.text == "preserve" }

// IsSymbolic reports whether the outcome depends on the old permissions.
func (m Mode) IsSymbolic() bool {
	_, octal := m.octal()
	return m.IsSet() && !octal
}

func (m Mode) String() string { return m.text }

func (m Mode) octal() (uint32, bool) {
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(m.text)), "0o")
	bits, err := strconv.ParseUint(digits, 8, 32)
	return uint32(bits) & allBits, err == nil
}

// invalid returns the failure for a mode, or one clause of it, that cannot be read.
func invalid(text string) error {
	return module.Fail("mode must be in octal or symbolic form, such as '0644' or u=rw,go=r, and %s is neither", text).
		With("details", "bad symbolic permission for mode: "+text)
}

// Apply returns the permissions that a file or folder gets, given those that it has.
func (m Mode) Apply(bits uint32, folder bool, umask uint32) (uint32, error) {
	if exact, ok := m.octal(); ok {
		return exact, nil
	}
	for clause := range strings.SplitSeq(m.text, ",") {
		users, actions := cutBefore(clause, operators)
		if strings.Trim(users, "ugo") != "" && users != "a" {
			return 0, invalid(clause)
		}
		allowed := uint32(allBits)
		if users == "" {
			allowed &^= umask
		}
		if users == "" || users == "a" {
			users = "ugo"
		}
		for actions != "" {
			operator := actions[0]
			var letters string
			letters, actions = cutBefore(actions[1:], operators)
			if strings.Trim(letters, "rwxXstugo") != "" {
				return 0, invalid(clause)
			}
			for _, user := range users {
				bits = classes[user].act(operator, letters, bits, folder, allowed)
			}
		}
	}
	return bits, nil
}

const operators = "+-="

func cutBefore(text, chars string) (before, rest string) {
	if i := strings.IndexAny(text, chars); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// class is the owner, the group or the others.
type class struct {
	shift uint
	// special is the class's own high bit, and letter its name.
	special uint32
	letter  rune
}

var classes = map[rune]class{'u': {6, 0o4000, 's'}, 'g': {3, 0o2000, 's'}, 'o': {0, 0o1000, 't'}}

func (c class) act(operator byte, letters string, bits uint32, folder bool, allowed uint32) uint32 {
	var named uint32
	for _, letter := range letters {
		if i := strings.IndexRune("xwr", letter); i >= 0 {
			named |= 1 << i << c.shift & allowed
		} else if other, ok := classes[letter]; ok {
			named |= bits >> other.shift & 7 << c.shift
		} else if letter == c.letter {
			named |= c.special
		} else if letter == 'X' && (folder || bits&0o111 != 0) {
			named |= 1 << c.shift
		}
	}
	switch operator {
	case '+':
		return bits | named
	case '-':
		return bits &^ named
	}
	return bits&^(7<<c.shift|c.special) | named
}
