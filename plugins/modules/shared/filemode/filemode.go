// Package filemode reads permissions as playbooks write them: a number, octal digits, or chmod's symbolic form.
package filemode

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/playwarden/playwarden/internal/chmod"
	"github.com/playwarden/playwarden/sdk/module"
)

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
	_, octal := chmod.Octal(m.text)
	return m.IsSet() && !octal
}

func (m Mode) String() string { return m.text }

// invalid returns the failure for a mode, or one clause of it, that cannot be read.
func invalid(text string) error {
	return module.Fail("mode must be in octal or symbolic form, such as '0644' or u=rw,go=r, and %s is neither", text).
		With("details", chmod.ClauseError(text).Error())
}

// Apply returns the permissions that a file or folder gets, given those that it has.
func (m Mode) Apply(bits uint32, folder bool, umask uint32) (uint32, error) {
	return m.ApplyTo(chmod.File{Mode: bits, IsFolder: folder}, umask)
}

// ApplyTo is Apply for a file that may get a new owner.
func (m Mode) ApplyTo(file chmod.File, umask uint32) (uint32, error) {
	bits, err := chmod.Apply(m.text, file, umask)
	if clause, isBad := errors.AsType[chmod.ClauseError](err); isBad {
		return 0, invalid(string(clause))
	}
	return bits, err
}
