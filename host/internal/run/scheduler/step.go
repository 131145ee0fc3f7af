package scheduler

import (
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// Step is a place in a batch's play: the path of indexes from the play's body down to a block or a task. Steps are
// made when a host first comes to them, and shared by all hosts.
//
// The children of a block are its nodes. Those of a flush are the handlers, by their places, and those of an include
// are the things that it brought in. So any two steps have an order, however late they were made.
type Step struct {
	// Parent is nil for the play's body. Index is the step's place among its children.
	Parent *Step
	Index  int
	// Either Block or Task is set.
	Block *playbook.Block
	Task  *playbook.Task

	id       uint32
	depth    int
	children map[int]*Step

	// selected says that the tags let the task run. rescues says that the block has a rescue that they let run.
	selected, rescues bool
	// introduced says that the strategy has been told the task's name and tags.
	introduced bool
	tags       []string
	// The rest is set when the task first starts.
	taskID int
	vars   *vars.Task

	// running counts the jobs at this step, and throttled has those that throttle keeps waiting.
	running   int
	throttled []*Job
	// once is set when a host has reached a task that runs once for the batch.
	once *onceRun
	// inclusions finds the children of an include by what they were loaded from.
	inclusions map[string][]*inclusion
}

// child returns a step's child, which it makes of a node if it is new.
func (b *Batch) child(parent *Step, index int, node playbook.Node) *Step {
	if s := parent.children[index]; s != nil {
		return s
	}
	s := &Step{id: uint32(len(b.steps)), Parent: parent, Index: index, depth: parent.depth + 1}
	switch node := node.(type) {
	case *playbook.Block:
		s.Block = node
		for task := range (&playbook.Block{Main: node.Rescue}).Tasks(false) {
			s.rescues, _, _ = b.play.selects(task) // Reaching the task reports an error in its tags.
			if s.rescues {
				break
			}
		}
	case *playbook.Task:
		var err error
		s.Task = node
		s.selected, s.tags, err = b.play.selects(node)
		b.Abort(err)
	}
	if parent.children == nil {
		parent.children = map[int]*Step{}
	}
	parent.children[index] = s
	b.steps = append(b.steps, s)
	return s
}

// successor returns the index that follows s when nothing has failed.
func (s *Step) successor() int {
	if block := s.Parent.Block; block != nil && s.Index+1 == len(block.Main) {
		return s.Index + 1 + len(block.Rescue)
	}
	return s.Index + 1
}

// IsFlush reports whether the steps under this one are handlers.
func (s *Step) IsFlush() bool {
	return s.Task != nil && (s.Task.Kind == playbook.Flush || s.Task.Kind == playbook.Meta && s.Task.MetaAction() == "flush_handlers")
}

// compare orders two steps. A step comes before those under it.
func (s *Step) compare(other *Step) int {
	order := s.depth - other.depth
	for s.depth > other.depth {
		s = s.Parent
	}
	for other.depth > s.depth {
		other = other.Parent
	}
	for ; s != other; s, other = s.Parent, other.Parent {
		order = s.Index - other.Index
	}
	return order
}
