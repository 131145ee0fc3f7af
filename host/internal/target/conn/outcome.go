package conn

import (
	"errors"
	"fmt"
)

// UnreachableError says that a host could not be reached, or was lost.
type UnreachableError struct {
	Err error
	// Unknown says that the task had sent something that may change the host. Without it, the task did nothing.
	Unknown bool
}

// UnknownOutcome is what the operator is told of a task that was cut off.
const UnknownOutcome = "it is not known whether the task took effect"

func (e *UnreachableError) Error() string {
	if e.Unknown {
		return e.Err.Error() + "; " + UnknownOutcome
	}
	return e.Err.Error()
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// Touched reports whether the task has sent something that may change the host. It is false for nil.
func (t *Target) Touched() bool { return t != nil && t.task.touched.Load() }

// markUnknown marks the loss of a host that the task has touched. What counts is the whole task, not the operation that
// met the loss: a module may change a host, and then fail to read from it.
func (t *Target) markUnknown(err error) error {
	if lost, ok := errors.AsType[*UnreachableError](err); ok && t.Touched() {
		return &UnreachableError{Err: lost.Err, Unknown: true} // Other tasks may have been given the same error.
	}
	return err
}

// lost describes a connection or an agent that has ended.
func (l *link) lost(cause error) error {
	if reason := l.connection.Err(); reason != nil {
		cause = reason
	}
	return &UnreachableError{Err: fmt.Errorf("lost %s: %w", l.name(), cause)}
}
