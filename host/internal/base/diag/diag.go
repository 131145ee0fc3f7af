// Package diag describes problems in what the user supplied: where, what, and what to do.
package diag

import (
	"errors"
	"fmt"
	"strings"
)

// File is a source that positions point into.
type File struct {
	// Path is the name shown to the user.
	Path string
	// Text is quoted in messages. It stays empty for a file whose lines must not be shown, such as a vault.
	Text string
}

// Pos is a place in a file. Line and Col count from 1; zero means unknown.
type Pos struct {
	File      *File
	Line, Col int32
}

// In returns the position of a whole file.
func In(path string) Pos { return Pos{File: &File{Path: path}} }

// Known reports whether p names a file.
func (p Pos) Known() bool { return p.File != nil }

// Or returns p if it is known, and fallback if not.
func (p Pos) Or(fallback Pos) Pos {
	if p.Known() {
		return p
	}
	return fallback
}

// Unquoted returns p so that messages do not quote its line.
func (p Pos) Unquoted() Pos {
	if p.Known() {
		p.File = &File{Path: p.File.Path}
	}
	return p
}

// String returns path:line:col, as far as they are known.
func (p Pos) String() string {
	switch {
	case p.File == nil:
		return ""
	case p.Line == 0:
		return p.File.Path
	case p.Col == 0:
		return fmt.Sprintf("%s:%d", p.File.Path, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Path, p.Line, p.Col)
}

// Error is one problem.
type Error struct {
	Pos  Pos
	Msg  string
	Hint string
	// Cause is for errors.Is and errors.As. Msg already holds its text.
	Cause error
}

// Errorf returns a problem at pos. The %w verb works as in fmt.Errorf.
func Errorf(pos Pos, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Pos: pos, Msg: err.Error(), Cause: errors.Unwrap(err)}
}

// At returns err as a problem. It keeps the position that err has, and takes pos if it has none.
func At(pos Pos, err error) *Error {
	known, ok := errors.AsType[*Error](err)
	if !ok {
		return &Error{Pos: pos, Msg: err.Error(), Cause: err}
	}
	msg := strings.Replace(err.Error(), known.Error(), known.Msg, 1)
	return &Error{Pos: known.Pos.Or(pos), Msg: msg, Hint: known.Hint, Cause: err}
}

// WithHint sets what the user can do about e, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Error returns the position and the message on one line. Format adds the source and the hint.
func (e *Error) Error() string {
	if !e.Pos.Known() {
		return e.Msg
	}
	return e.Pos.String() + ": " + e.Msg
}

func (e *Error) Unwrap() error { return e.Cause }

// List collects problems, so that one run reports them all.
type List []*Error

// Add records err, unless it is nil or already there. A List is added problem by problem.
func (l *List) Add(err error) {
	if err == nil {
		return
	}
	if many, ok := errors.AsType[List](err); ok {
		for _, one := range many {
			l.Add(one)
		}
		return
	}
	problem := At(Pos{}, err)
	for _, seen := range *l {
		if seen.Msg == problem.Msg && seen.Pos.String() == problem.Pos.String() {
			return
		}
	}
	*l = append(*l, problem)
}

// Err returns l as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, problem := range l {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

func (l List) Unwrap() []error {
	all := make([]error, len(l))
	for i, problem := range l {
		all[i] = problem
	}
	return all
}
