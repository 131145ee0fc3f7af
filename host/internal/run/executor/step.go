package executor

import (
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// step is a place in a batch's play: the path of indexes from the play's body down to a block or a task. Steps are
// made when a host first comes to them, and shared by all hosts.
//
// The children of a block are its nodes. Those of a flush are the handlers, by their places, and those of an include
// are the things that it brought in. So any two steps have an order, however late they were made.
type step struct {
	id           uint32
	parent       *step
	index, depth int
	children     map[int]*step

	// Either block or task is set.
	block *playbook.Block
	task  *playbook.Task

	// selected says that the tags let the task run. rescues says that the block has a rescue that they let run.
	selected, rescues bool
	// The rest is set when the task first starts.
	taskID int
	vars   *vars.Task

	// running counts the jobs at this step, and held has those that throttle keeps waiting.
	running int
	held    []*job
	// inclusions finds the children of an include by what they were loaded from.
	inclusions map[string][]*inclusion
}

// child returns a step's child, which it makes of a node if it is new.
func (b *batch) child(parent *step, index int, node playbook.Node) *step {
	if s := parent.children[index]; s != nil {
		return s
	}
	s := &step{id: uint32(len(b.steps)), parent: parent, index: index, depth: parent.depth + 1}
	switch node := node.(type) {
	case *playbook.Block:
		s.block = node
		for task := range (&playbook.Block{Main: node.Rescue}).Tasks(false) {
			if s.rescues, _ = b.selects(task); s.rescues {
				break
			}
		}
	case *playbook.Task:
		var err error
		s.task = node
		s.selected, err = b.selects(node)
		b.abort(err)
	}
	if parent.children == nil {
		parent.children = map[int]*step{}
	}
	parent.children[index] = s
	b.steps = append(b.steps, s)
	return s
}

// successor returns the index that follows s when nothing has failed.
func (s *step) successor() int {
	if block := s.parent.block; block != nil && s.index+1 == len(block.Main) {
		return s.index + 1 + len(block.Rescue)
	}
	return s.index + 1
}

func (s *step) isFlush() bool {
	return s.task != nil && (s.task.Kind == playbook.Flush || s.task.Kind == playbook.Meta && s.task.MetaAction() == "flush_handlers")
}

// compare orders two steps. A step comes before those under it.
func (s *step) compare(other *step) int {
	order := s.depth - other.depth
	for s.depth > other.depth {
		s = s.parent
	}
	for other.depth > s.depth {
		other = other.parent
	}
	for ; s != other; s, other = s.parent, other.parent {
		order = s.index - other.index
	}
	return order
}
