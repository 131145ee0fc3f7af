package scheduler

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/events"
)

// emitStart sends the event that starts a step's task, or with nil the play. Python callbacks get both as objects.
func (p *play) emitStart(event abi.Event, step *Step) {
	subject := &pyplugin.Subject{Play: p.source}
	var taskVars *vars.Task
	if step != nil {
		subject.Task, taskVars = step.Task, step.vars
	}
	subject.Scope = func(host string) (*vars.Scope, error) {
		if host == "" {
			return p.vars.Scope(nil, taskVars)
		}
		return p.vars.Scope(p.scheduler.Vars.Host(host), taskVars)
	}
	p.scheduler.Events.Emit(events.Event{Event: event, Subject: subject})
}
