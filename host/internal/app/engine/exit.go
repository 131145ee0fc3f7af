package engine

import (
	"errors"

	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
)

// Ansible's exit codes.
const (
	ExitError       = 1
	ExitFailed      = 2
	ExitUnreachable = 4
	ExitInvalid     = 4
	ExitInterrupted = 99
)

// ExitCode returns the code that ansible-playbook gives for a run that ended so.
func ExitCode(outcome scheduler.Outcome, err error) int {
	invalid, isInvalid := errors.AsType[*playbook.Invalid](err)
	switch {
	case errors.Is(err, terminal.ErrInterrupted):
		return ExitInterrupted
	case isInvalid:
		// Ansible stops at the first problem, so that one decides.
		if first := invalid.Problems[0]; errors.Is(first, playbook.ErrMissing) || errors.Is(first, vault.ErrLocked) {
			return ExitError
		}
		return ExitInvalid
	case err != nil:
		return ExitError
	case outcome.Unreachable:
		return ExitUnreachable
	case outcome.Failed:
		return ExitFailed
	}
	return 0
}
