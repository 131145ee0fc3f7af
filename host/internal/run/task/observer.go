package task

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// Observer follows one task on one host, and may answer for it. Its methods are called in this order, on the task's
// goroutine. Embed Unobserved to implement only some. One that is a modcall.Observer too also stands between
// the task's modules and their operations, and one that is a templar.Witness hears what its templates rest on.
type Observer interface {
	// Begin is given the host's scope, before anything is worked out in it. The debugger may begin a task again.
	Begin(scope *vars.Scope)
	// Recall may return the outcome that an earlier run gave an item, which is then not run.
	Recall(ctx context.Context, item *Item) *Outcome
	// Start is told that an item's action is about to run. It may return values to use in its place, or an error
	// that fails the item.
	Start(invocation *Invocation) (*value.Map, error)
	// Read is told of a file or a directory on the controller that the task reads. Other goroutines may call it too.
	Read(path string)
	// EndItem is given the outcome of each loop item that was not recalled, and End the whole result.
	EndItem(ctx context.Context, outcome *Outcome)
	End(ctx context.Context, result *Result)
}

// TryObserver is an Observer that is also given what each try of an action gave, before changed_when and failed_when.
type TryObserver interface {
	Tried(outcome *Outcome)
}

func (j *job) noteTried(outcome *Outcome) {
	for _, observer := range j.request.Observers {
		if ofTries, ok := observer.(TryObserver); ok {
			ofTries.Tried(outcome)
		}
	}
}

func (j *job) operationObservers() (observers []modcall.Observer) {
	for _, observer := range j.request.Observers {
		if ofOperations, ok := observer.(modcall.Observer); ok {
			observers = append(observers, ofOperations)
		}
	}
	if j.ahead != nil {
		observers = append(observers, &j.ahead.answers)
	}
	return observers
}

// Unobserved is the Observer that does nothing.
type Unobserved struct{}

// Begin implements Observer.
func (Unobserved) Begin(*vars.Scope) {}

// Recall implements Observer.
func (Unobserved) Recall(context.Context, *Item) *Outcome { return nil }

// Start implements Observer.
func (Unobserved) Start(*Invocation) (*value.Map, error) { return nil, nil }

// Read implements Observer.
func (Unobserved) Read(string) {}

// EndItem implements Observer.
func (Unobserved) EndItem(context.Context, *Outcome) {}

// End implements Observer.
func (Unobserved) End(context.Context, *Result) {}
