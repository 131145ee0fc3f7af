package diag

import "fmt"

// Warning is something that the user should know, and that stops nothing.
type Warning struct {
	Pos Pos
	Msg string
	// Deprecated marks a warning that the setting deprecation_warnings silences.
	Deprecated bool
}

func (w Warning) String() string { return (&Error{Pos: w.Pos, Msg: w.Msg}).Error() }

// Warn receives warnings. It is safe for concurrent use, and drops repeats. A nil Warn drops everything.
type Warn func(Warning)

// At reports a warning. The position may be unknown.
func (w Warn) At(pos Pos, format string, args ...any) {
	if w != nil {
		w(Warning{Pos: pos, Msg: fmt.Sprintf(format, args...)})
	}
}

// Deprecated reports a use of something that Ansible has announced it will remove.
func (w Warn) Deprecated(pos Pos, format string, args ...any) {
	if w != nil {
		w(Warning{Pos: pos, Msg: fmt.Sprintf(format, args...), Deprecated: true})
	}
}
