package scheduler

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/handlers"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Cursor is one host's way through a batch. Tasks, includes, rescue, always and handlers are all steps of it.
type Cursor struct {
	// Number is the host's place among those that the strategy knows.
	Number uint32

	member *member
	batch  *Batch
	// claimed is the last of the strategy's answers that named the host.
	claimed int

	// last is the step that the host started last, and next the one that it waits at. next follows from last and
	// the fields below, so it can be worked out again when another host's failure changes them.
	last, next *Step
	running    bool
	outcome    abi.Outcome
	// broken says that last failed, and descend that it was a flush or an include that has steps under it to run.
	broken, descend bool
	// ended says that the host runs nothing more, not even an always section. leaving is a role that it leaves early.
	ended   bool
	leaving *Step
	// failing holds the blocks whose always section runs with a failure that then goes on outward.
	failing map[*Step]bool

	pending handlers.Pending
	// included lists, for each include, which of its children are this host's.
	included map[*Step][]int
	roles    map[string]roleProgress
}

type roleProgress uint8

const (
	roleRan roleProgress = iota + 1
	roleComplete
)

// advance works out the next step, which is nil at the end.
func (c *Cursor) advance() {
	switch {
	case c.ended, c.last == nil && c.broken:
		c.next = nil
	case c.last == nil:
		c.next = c.seek(c.batch.steps[0], 0)
	case c.broken:
		c.next = c.unwind(c.last)
	case c.leaving != nil:
		c.completeRole(c.leaving)
		c.next = c.seek(c.leaving.Parent, c.leaving.successor())
	case c.descend:
		c.next = c.seek(c.last, 0)
	default:
		c.next = c.seek(c.last.Parent, c.last.successor())
	}
}

// start records that the host has started the step that it waited at.
func (c *Cursor) start() {
	c.last, c.next = c.next, nil
	c.running, c.broken, c.descend, c.leaving = true, false, false, nil
	if c.last.Parent.IsFlush() {
		c.pending.Done(c.last.Index)
	}
}

// seek returns the first task for this host, from a child of parent on.
func (c *Cursor) seek(parent *Step, index int) *Step {
	for {
		s := c.childFrom(parent, index)
		switch {
		case s == nil && c.failing[parent]:
			return c.unwind(parent)
		case s == nil && parent.Parent == nil:
			return nil
		case s == nil:
			c.completeRole(parent)
			parent, index = parent.Parent, parent.successor()
		case s.Block != nil, s.Task.Kind == playbook.Flush && s.selected:
			c.askNotifiers(s)
			parent, index = s, 0
		case s.Task.Kind == playbook.Flush:
			if c.childFrom(s, 0) != nil {
				c.batch.warn(s.Task.Pos, "notified handlers do not run, because --skip-tags leaves out what is tagged always")
			}
			index = s.successor()
		case c.wants(s):
			return s
		default:
			index = s.successor()
		}
	}
}

// childFrom returns the first child of parent for this host at an index or after it, or nil.
func (c *Cursor) childFrom(parent *Step, index int) *Step {
	b := c.batch
	switch {
	case parent.Block != nil:
		if index < parent.Block.Len() {
			return b.child(parent, index, parent.Block.At(index))
		}
	case parent.IsFlush():
		if place, ok := c.pending.Next(b.Handlers, index-1); ok {
			return b.child(parent, place, b.Handlers.At(place))
		}
	default:
		own := c.included[parent]
		if i, _ := slices.BinarySearch(own, index); i < len(own) {
			return parent.children[own[i]]
		}
	}
	return nil
}

// wants reports whether the host runs a task that it comes to.
func (c *Cursor) wants(s *Step) bool {
	b, task := c.batch, s.Task
	if task.Kind == playbook.Gather {
		return s.selected && b.play.gather && (config.Gathering.Get(b.scheduler.Env.Config) != "smart" || !c.Host().Gathered())
	}
	if b.play.startAt != nil && b.startStep == nil && task == b.play.startAt {
		b.startStep = s
	}
	if b.play.startAt != nil && (b.startStep == nil || s.compare(b.startStep) < 0) {
		return false
	}
	repeated := task.Role != nil && !task.Handler && !task.Role.AllowDuplicates && c.roles[task.Role.Key] == roleComplete
	return s.selected && !repeated
}

// unwind returns the first task to run after a failure at s, or nil.
func (c *Cursor) unwind(s *Step) *Step {
	for ; s.Parent != nil; s = s.Parent {
		block := s.Parent.Block
		if block == nil {
			continue
		}
		always := len(block.Main) + len(block.Rescue)
		switch {
		case s.Parent.rescues && s.Index < len(block.Main):
			return c.seek(s.Parent, len(block.Main))
		case len(block.Always) > 0 && s.Index < always:
			if c.failing == nil {
				c.failing = map[*Step]bool{}
			}
			c.failing[s.Parent] = true
			return c.seek(s.Parent, always)
		}
	}
	return nil
}

// fail records a failure at the last step, and reports whether a rescue will take it up.
func (c *Cursor) fail() (rescued bool) {
	c.broken, rescued = true, c.Rescued()
	if !rescued {
		c.setFailed()
	}
	return rescued
}

// Divert makes another host's failure this one's too, and reports whether a rescue will take it up.
func (c *Cursor) Divert(once bool) (rescued bool) {
	// As in Ansible, only the host that ran a run_once task gets the innermost rescue.
	rescued = c.fail()
	if rescued && once {
		c.last = c.firstOfRescue()
		return c.fail()
	}
	return rescued
}

// Rescued reports whether a rescue would take up a failure at the last step.
func (c *Cursor) Rescued() bool {
	for s := c.last; s != nil && s.Parent != nil; s = s.Parent {
		if s.Parent.rescues && s.Index < len(s.Parent.Block.Main) {
			return true
		}
	}
	return false
}

func (c *Cursor) setFailed() {
	if !c.member.failed {
		c.member.failed = true
		c.batch.failures++
		c.batch.play.roster.setGone(c.member, true)
	}
}

// firstOfRescue returns the first step of the rescue that would take up a failure at the last step.
func (c *Cursor) firstOfRescue() *Step {
	s := c.last
	for !s.Parent.rescues || s.Index >= len(s.Parent.Block.Main) {
		s = s.Parent
	}
	return c.childFrom(s.Parent, len(s.Parent.Block.Main))
}

// markRole records that a task of a role has run, so that the role counts as done when the host leaves it.
func (c *Cursor) markRole(role *playbook.Role) {
	if role == nil || c.roles[role.Key] != 0 {
		return
	}
	if c.roles == nil {
		c.roles = map[string]roleProgress{}
	}
	c.roles[role.Key] = roleRan
}

func (c *Cursor) completeRole(s *Step) {
	if s.Block != nil && s.Block.Role != nil && c.roles[s.Block.Role.Key] == roleRan {
		c.roles[s.Block.Role.Key] = roleComplete
	}
}
