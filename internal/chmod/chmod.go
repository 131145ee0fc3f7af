// Package chmod works out the permissions that a mode in octal digits or in chmod's symbolic form gives a file.
package chmod

import (
	"strconv"
	"strings"
)

const allBits, setUID, setGID = 0o7777, 0o4000, 0o2000

// Octal returns the bits that a mode in octal digits sets.
func Octal(mode string) (bits uint32, isOctal bool) {
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(mode)), "0o")
	number, err := strconv.ParseUint(digits, 8, 32)
	return uint32(number) & allBits, err == nil
}

// ClauseError is a clause of a mode that cannot be read.
type ClauseError string

func (e ClauseError) Error() string { return "bad symbolic permission for mode: " + string(e) }

// File is what the outcome of a symbolic mode depends on.
type File struct {
	Mode     uint32
	IsFolder bool
	// NewOwner says that its owner or its group changes first.
	NewOwner bool
}

// AfterChown returns a file's mode without the bits that the kernel takes from it when its owner changes.
func AfterChown(bits uint32) uint32 {
	if bits&0o010 != 0 {
		bits &^= setGID
	}
	return bits &^ setUID
}

// Apply returns the permissions that a file gets. An error is a ClauseError.
func Apply(mode string, file File, umask uint32) (uint32, error) {
	if exact, isOctal := Octal(mode); isOctal {
		return exact, nil
	}
	bits := file.Mode
	if file.NewOwner && !file.IsFolder {
		bits = AfterChown(bits)
	}
	for clause := range strings.SplitSeq(mode, ",") {
		users, actions := cutBefore(clause, operators)
		if strings.Trim(users, "ugo") != "" && users != "a" {
			return 0, ClauseError(clause)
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
				return 0, ClauseError(clause)
			}
			for _, user := range users {
				bits = classes[user].act(operator, letters, bits, file.IsFolder, allowed)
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
