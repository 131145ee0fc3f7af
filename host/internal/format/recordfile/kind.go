// Package recordfile keeps records in a private, locked, versioned, append-only file, which is encrypted when a vault
// password is in use. A record is any text that is not empty and has no newline. docs/journal.md has the framing.
package recordfile

import (
	"errors"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// Kind is one format that is built on records, with the words that its errors use.
type Kind struct {
	// Magic and Version open the first line.
	Magic, Version string
	// Earlier lists the versions whose records mean the same in this one. Such a file gets Version when it is added to.
	Earlier []string
	// Noun names such a file, as in "journal", and Article is the one that goes before it.
	Article, Noun string
	// IfDamaged and IfUnwritable say what follows from those, as in "nothing more is started".
	IfDamaged, IfUnwritable string
	// DamagedHint says what to do about a damaged file.
	DamagedHint string
}

// ErrForeign matches the error for a file that is not of the kind that was asked for.
var ErrForeign = errors.New("this file is of another kind")

type foreignError struct{ kind *Kind }

func (e foreignError) Error() string {
	return "this file is not " + e.kind.Article + " " + e.kind.Noun
}

func (foreignError) Is(target error) bool { return target == ErrForeign }

// Damaged returns the error for a line that cannot be read, or whose record makes no sense.
func (k *Kind) Damaged(line int) error {
	return diag.Errorf(diag.Pos{}, "the %s is damaged in line %d, so %s", k.Noun, line, k.IfDamaged).WithHint("%s", k.DamagedHint)
}
