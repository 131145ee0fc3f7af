package task

import (
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// RunsInPlan reports whether a task is a command that its author has declared harmless twice over, with check_mode:
// false and changed_when: false. A template does not count, since it may only be false for want of --check.
func RunsInPlan(task *playbook.Task, found action.Action) bool {
	return found.Traits().RunsCommand && isFalse(task.Get(playbook.CheckMode)) && NeverChanges(task)
}

// NeverChanges reports whether a task has changed_when: false.
func NeverChanges(task *playbook.Task) bool {
	conditions := task.Setting("changed_when").Items()
	return len(conditions) == 1 && isFalse(&conditions[0])
}

func isFalse(setting *playbook.Setting) bool {
	if setting == nil || setting.Raw == nil {
		return false
	}
	written := setting.Raw
	if text, isText := value.Source(written); isText {
		written = text
	}
	return !value.BoolOr(written, true)
}
