// Package value is the data that playbooks work on, with Python's meaning.
//
// A value is an any that holds one of:
//
//	nil, bool, int, *big.Int (only beyond int), float64, string, Bytes, Time, Duration
//	*List, Tuple, *Map, or a Mapping such as hostvars
//	only inside templates: Markup, Vaulted, *NamedTuple, or an Object of another package, such as a macro
//
// A plain string is never a template, wherever it came from. That is what keeps a target's text inert.
//
// A raw value is one as the user wrote it. It may also hold a *Template or an *Encrypted, at any depth. Resolving
// replaces those, and may leave an *Undefined or Omit in their place. A final value holds none of the four.
//
// Values are shared between hosts and goroutines. Change only a container that you made yourself.
package value

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// Bytes is Python's bytes.
type Bytes string

// Tuple is Python's tuple.
type Tuple []any

// Duration is Python's timedelta.
type Duration time.Duration

// Time is Python's datetime or date. One without a zone keeps its wall clock in UTC.
type Time struct {
	time.Time
	DateOnly bool
	Zoned    bool
}

// Object is a value whose type another package defines.
type Object interface {
	// TypeName returns the name of the Python type that it stands for.
	TypeName() string
	// String returns what Python's str would.
	String() string
}

// Mapping is a read-only dictionary whose values are worked out on demand. They come resolved.
type Mapping interface {
	Lookup(key string) (any, bool)
	Names() []string
}

// Template is text that the user wrote and that holds Jinja markup. Only Trust makes one.
type Template struct {
	Text string
	Pos  diag.Pos
	// Compiled is where the Jinja engine keeps its parse, so that all hosts share it.
	Compiled atomic.Value
}

// Trust marks text as written by the user. It returns a *Template if text holds markup, and text itself if not.
// Never pass it anything from a target or a plugin.
func Trust(text string, pos diag.Pos) any {
	if HasMarkup(text) {
		return &Template{Text: text, Pos: pos}
	}
	return text
}

// HasMarkup reports whether Jinja would do anything to text.
func HasMarkup(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#") ||
		strings.HasPrefix(text, "#jinja2:")
}

// Source returns the text of a string or of a *Template.
func Source(v any) (string, bool) {
	if template, ok := v.(*Template); ok {
		return template.Text, true
	}
	return AsString(v)
}

// Encrypted is an inline vault value. It is opened only when it is used.
type Encrypted struct {
	Ciphertext string
	Pos        diag.Pos
	// Open returns the plain text. It is safe for concurrent use.
	Open func() (string, error)
	// Kept says that it is no part of the user's files: a task worked its text out, and stored it as a variable. It
	// compares and prints as that text.
	Kept bool
}

// keptText returns the text of an *Encrypted that is Kept.
func keptText(v any) (string, bool) {
	sealed, ok := v.(*Encrypted)
	if !ok || !sealed.Kept {
		return "", false
	}
	text, _ := sealed.Open() // it has been opened before
	return text, true
}

// Undefined stands where a value could not be had. It is an error only once it is used.
type Undefined struct {
	// Reason says what is missing, such as "'port' is undefined".
	Reason string
	// Broken is set when working the value out failed in another way. The default filter does not cover that.
	Broken error
}

func (u *Undefined) Error() string {
	if u.Broken != nil {
		return u.Broken.Error()
	}
	return u.Reason
}

func (u *Undefined) Unwrap() error { return u.Broken }

// Omitted is the type of Omit.
type Omitted struct{}

// Omit is the value of the variable omit. What holds it is dropped from its container.
var Omit = Omitted{}

// IsRaw reports whether v is or holds something to resolve. It takes constant time.
func IsRaw(v any) bool {
	switch v := v.(type) {
	case *Template, *Encrypted:
		return true
	case *List:
		return v != nil && v.raw
	case *Map:
		return v != nil && v.raw
	case *later:
		return v.raw
	}
	return false
}
