package check

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// reach walks a play, and collects the tasks that each of its hosts is bound to start unless it fails. Where it is in
// doubt it leaves a task out, which then fails only if it is reached.
type reach struct {
	*Plan
	play *playbook.Play
	// mayEnd reports whether what an include brings in may end the play for a host.
	mayEnd func(include *playbook.Task) bool
	// waiting is set until the task that --start-at-task names.
	waiting bool

	tasks []*playbook.Task
	// ended is set once hosts may have left the play, and endedRoles holds the roles that they may have left.
	ended      bool
	endedRoles []*playbook.Role
}

// block walks the nodes of a block, which hosts are bound to enter if certain is set.
func (r *reach) block(block *playbook.Block, certain bool) {
	if len(block.Rescue) == 0 {
		r.nodes(block.Main, certain)
	} else {
		// The playbook expects a failure here, which passes over the rest of the block.
		before := len(r.tasks)
		r.nodes(block.Main, certain)
		r.tasks = r.tasks[:min(len(r.tasks), before+1)]
	}
	if !r.waiting {
		r.nodes(block.Rescue, false)
		r.nodes(block.Always, certain)
	}
}

func (r *reach) nodes(nodes []playbook.Node, certain bool) {
	for _, node := range nodes {
		switch node := node.(type) {
		case *playbook.Block:
			r.block(node, certain)
		case *playbook.Task:
			r.task(node, certain)
		}
	}
}

func (r *reach) task(task *playbook.Task, certain bool) {
	if r.ended {
		return
	}
	tags, err := task.TagNames(func() *templar.Templar { return r.Templar(r.play, task) })
	if err == nil && !r.Tags.Selects(tags) && task.Kind != playbook.Flush {
		return
	}
	r.waiting = r.waiting && !task.Matches(r.StartAt)
	switch {
	case r.waiting:
		return
	case task.Kind == playbook.Flush, task.Kind == playbook.Meta && task.MetaAction() == "flush_handlers":
		r.ended = slices.ContainsFunc(r.play.Handlers, r.ends)
		return
	case task.Kind == playbook.Meta && task.MetaAction() == "end_role":
		r.endedRoles = append(r.endedRoles, task.Role)
		return
	case task.Kind == playbook.Gather && !r.gathers():
	case certain && err == nil && unconditional(task) && !r.inEndedRole(task):
		r.tasks = append(r.tasks, task)
	}
	r.ended = r.ends(task)
}

func (r *reach) ends(task *playbook.Task) bool {
	if task.Kind == playbook.IncludeTasks || task.Kind == playbook.IncludeRole {
		return r.mayEnd(task)
	}
	return isEnd(task)
}

func isEnd(task *playbook.Task) bool {
	return task.Kind == playbook.Meta && strings.HasPrefix(task.MetaAction(), "end_")
}

func (r *reach) inEndedRole(task *playbook.Task) bool {
	return len(r.endedRoles) > 0 && slices.ContainsFunc(task.Role.Chain(), func(role *playbook.Role) bool {
		return slices.Contains(r.endedRoles, role)
	})
}

func (r *reach) gathers() bool {
	if s := r.play.Setting("gather_facts"); s != nil {
		return isTrue(s.Raw)
	}
	return r.Gathers
}

func isTrue(raw any) bool {
	set, _ := value.Boolean(raw)
	return set
}

func unconditional(task *playbook.Task) bool {
	return !slices.ContainsFunc(task.Get(playbook.When).Items(), func(condition playbook.Setting) bool { return condition.Raw != true })
}

// runsOnce reports whether a task that starts is bound to call its module, which a loop over nothing does not.
func runsOnce(task *playbook.Task) bool {
	if task.Loop == nil {
		return true
	}
	items, _ := value.Seq(task.Loop.Raw)
	switch fqcn.Short(task.Loop.Lookup) {
	case "", "list":
		return len(items) > 0
	case "items":
		// An item that is a list is replaced by its own items, and so is a template that gives one.
		return slices.ContainsFunc(items, func(item any) bool {
			_, isList := value.Seq(item)
			_, isTemplate := item.(*value.Template)
			return !isList && !isTemplate && item != nil
		})
	}
	return false
}
