package executor

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/handlers"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// cursor is one host's way through a batch. Tasks, includes, rescue, always and handlers are all steps of it.
type cursor struct {
	*member
	batch *batch
	// number is the host's place among those that the strategy knows.
	number uint32
	// claimed is the last of the strategy's answers that named the host.
	claimed int

	// last is the step that the host started last, and next the one that it waits at. next follows from last and
	// the fields below, so it can be worked out again when another host's failure changes them.
	last, next *step
	running    bool
	outcome    abi.Outcome
	// broken says that last failed, and descend that it was a flush or an include that has steps under it to run.
	broken, descend bool
	// ended says that the host runs nothing more, not even an always section. leaving is a role that it leaves early.
	ended   bool
	leaving *step
	// failing holds the blocks whose always section runs with a failure that then goes on outward.
	failing map[*step]bool

	// past is nil without a journal.
	past *past

	pending handlers.Pending
	// included lists, for each include, which of its children are this host's.
	included map[*step][]int
	roles    map[string]roleProgress
	// passwordsNoted says that the host's passwords have been made secrets.
	passwordsNoted bool
}

type roleProgress uint8

const (
	roleRan roleProgress = iota + 1
	roleComplete
)

// advance works out the next step, which is nil at the end.
func (c *cursor) advance() {
	switch {
	case c.ended:
		c.next = nil
	case c.last == nil && c.broken:
		c.next = nil
	case c.last == nil:
		c.next = c.seek(c.batch.steps[0], 0)
	case c.broken:
		c.next = c.unwind(c.last)
	case c.leaving != nil:
		c.completeRole(c.leaving)
		c.next = c.seek(c.leaving.parent, c.leaving.successor())
	case c.descend:
		c.next = c.seek(c.last, 0)
	default:
		c.next = c.seek(c.last.parent, c.last.successor())
	}
}

// start records that the host has started the step that it waited at.
func (c *cursor) start() {
	c.last, c.next = c.next, nil
	c.running, c.broken, c.descend, c.leaving = true, false, false, nil
	if c.last.parent.isFlush() {
		c.pending.Done(c.last.index)
	}
}

// seek returns the first task for this host, from a child of parent on.
func (c *cursor) seek(parent *step, index int) *step {
	for {
		s := c.childFrom(parent, index)
		switch {
		case s == nil && c.failing[parent]:
			return c.unwind(parent)
		case s == nil && parent.parent == nil:
			return nil
		case s == nil:
			c.completeRole(parent)
			parent, index = parent.parent, parent.successor()
		case s.block != nil, s.task.Kind == playbook.Flush && s.selected:
			parent, index = s, 0
		case s.task.Kind == playbook.Flush:
			if c.childFrom(s, 0) != nil {
				c.batch.Warn.At(s.task.Pos, "notified handlers do not run, because --skip-tags leaves out what is tagged always")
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
func (c *cursor) childFrom(parent *step, index int) *step {
	b := c.batch
	switch {
	case parent.block != nil:
		if index < parent.block.Len() {
			return b.child(parent, index, parent.block.At(index))
		}
	case parent.isFlush():
		if place, ok := c.pending.Next(b.handlers, index-1); ok {
			return b.child(parent, place, b.handlers.At(place))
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
func (c *cursor) wants(s *step) bool {
	b, task := c.batch, s.task
	if task.Kind == playbook.Gather {
		return s.selected && b.gather && (config.Gathering.Get(b.Config) != "smart" || !c.Gathered())
	}
	if b.startAt != nil && b.startStep == nil && task == b.startAt {
		b.startStep = s
	}
	if b.startAt != nil && (b.startStep == nil || s.compare(b.startStep) < 0) {
		return false
	}
	repeated := task.Role != nil && !task.Handler && !task.Role.AllowDuplicates && c.roles[task.Role.Key] == roleComplete
	return s.selected && !repeated
}

// unwind returns the first task to run after a failure at s, or nil.
func (c *cursor) unwind(s *step) *step {
	for ; s.parent != nil; s = s.parent {
		block := s.parent.block
		if block == nil {
			continue
		}
		always := len(block.Main) + len(block.Rescue)
		switch {
		case s.parent.rescues && s.index < len(block.Main):
			return c.seek(s.parent, len(block.Main))
		case len(block.Always) > 0 && s.index < always:
			if c.failing == nil {
				c.failing = map[*step]bool{}
			}
			c.failing[s.parent] = true
			return c.seek(s.parent, always)
		}
	}
	return nil
}

// fail records a failure at the last step, and reports whether a rescue will take it up.
func (c *cursor) fail() (rescued bool) {
	if c.broken, rescued = true, c.rescued(); !rescued {
		c.setFailed()
	}
	return rescued
}

// divert is fail for another host's failure.
func (c *cursor) divert(once bool) (rescued bool) {
	// As in Ansible, only the host that ran a run_once task gets the innermost rescue.
	if rescued = c.fail(); rescued && once {
		c.last = c.firstOfRescue()
		return c.fail()
	}
	return rescued
}

// rescued reports whether a rescue would take up a failure at the last step.
func (c *cursor) rescued() bool {
	for s := c.last; s != nil && s.parent != nil; s = s.parent {
		if s.parent.rescues && s.index < len(s.parent.block.Main) {
			return true
		}
	}
	return false
}

func (c *cursor) setFailed() {
	if !c.failed {
		c.failed = true
		c.batch.failures++
		c.batch.roster.setGone(c.member, true)
	}
}

// firstOfRescue returns the first step of the rescue that would take up a failure at the last step.
func (c *cursor) firstOfRescue() *step {
	s := c.last
	for !s.parent.rescues || s.index >= len(s.parent.block.Main) {
		s = s.parent
	}
	return c.childFrom(s.parent, len(s.parent.block.Main))
}

// markRole records that a task of a role has run, so that the role counts as done when the host leaves it.
func (c *cursor) markRole(role *playbook.Role) {
	if role == nil || c.roles[role.Key] != 0 {
		return
	}
	if c.roles == nil {
		c.roles = map[string]roleProgress{}
	}
	c.roles[role.Key] = roleRan
}

func (c *cursor) completeRole(s *step) {
	if s.block != nil && s.block.Role != nil && c.roles[s.block.Role.Key] == roleRan {
		c.roles[s.block.Role.Key] = roleComplete
	}
}
