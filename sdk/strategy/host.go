package strategy

import (
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/guest"
)

// State is where a host is in its batch.
type State uint8

// The states.
const (
	// Waiting is a host that has a step to run, and has not been started on it.
	Waiting State = iota
	// Running is a host that has been started, and has not been reported back.
	Running
	// Done is a host that has no more steps, or was declined.
	Done
)

// Step is a task or a handler at one place in the play. Hosts at the same one have equal steps.
type Step uint32

// Compare is negative if s comes before other in the play, zero if they are the same, and positive otherwise.
func (s Step) Compare(other Step) int {
	if s == other {
		return 0
	}
	return guest.StepOrder(uint32(s), uint32(other))
}

// Name returns the step's name, if the manifest asks for steps.
func (s Step) Name() string { return current.label(s).name }

// Tags returns the step's tags, if the manifest asks for steps.
func (s Step) Tags() []string { return current.label(s).tags }

type stepLabel struct {
	name string
	tags []string
}

func (b *Batch) label(s Step) *stepLabel {
	if b.steps[s] == nil {
		b.steps[s] = &stepLabel{}
	}
	return b.steps[s]
}

// Host is one host of a batch.
type Host struct {
	Name string
	// Index is the host's place in Batch.Hosts.
	Index int
	// Step is the step that the host waits at or is running.
	Step Step
	// Outcome is how its last step ended. For a host that is done, it is how the play ended for it.
	Outcome abi.Outcome
	// Groups are the host's groups among those that the manifest names.
	Groups []string

	// variables has name=JSON for each.
	variables []string
	state     State
	entered   bool
	// moved and unfiled say that the host is in Batch.Moved and in queue.unfiled.
	moved, unfiled bool
}

// Variable returns as JSON one of the variables that the manifest names, if the host has it.
func (h *Host) Variable(name string) (text string, ok bool) {
	for _, variable := range h.variables {
		if key, text, _ := strings.Cut(variable, "="); key == name {
			return text, true
		}
	}
	return "", false
}

// State returns where the host is.
func (h *Host) State() State { return h.state }

// Entered reports whether the host has been started on any step.
func (h *Host) Entered() bool { return h.entered }

func (h *Host) failed() bool {
	return h.state == Done && (h.Outcome == abi.OutcomeFailed || h.Outcome == abi.OutcomeUnreachable)
}
