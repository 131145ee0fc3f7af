// Package playbook loads playbooks, roles and task files into a tree that never changes afterwards.
//
// Imports are expanded while loading. Each task carries a Context: everything that it inherits from its play, roles,
// imports and blocks. Values stay raw, because what a template means depends on the host.
package playbook

import (
	"iter"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Playbook is a file of plays, with the plays that it imports.
type Playbook struct {
	// Path is as the user gave it.
	Path  string
	Plays []*Play
}

// Play is a list of tasks for a set of hosts.
type Play struct {
	// Context is what the play's tasks inherit.
	*Context
	Pos diag.Pos
	// Dir is the folder of the file that holds the play.
	Dir string
	// Own holds the keywords that only a play has, such as hosts and serial, with their positions.
	Own *value.Map

	// Vars is made of OwnVars and, over those, the vars of each import_playbook.
	Vars, OwnVars *value.Map
	ImportVars    []*value.Map
	// VarsFiles holds, for each entry, the names of which the first that exists is used.
	VarsFiles []Setting
	Prompts   []Prompt
	// Exposed is what the play's roles and imported roles show to all its tasks.
	Exposed *Exposed

	// Body holds fact gathering, each section, and the flushes between them.
	Body *Block
	// Handlers holds the handlers in the order in which they run.
	Handlers []*Task
}

// Setting returns one of the play's own keywords, or nil.
func (p *Play) Setting(keyword string) *Setting { return settingOf(p.Own, keyword) }

// Prompt is an entry of vars_prompt.
type Prompt struct {
	Pos  diag.Pos
	Keys *value.Map
}

// Node is a *Block or a *Task.
type Node interface{ node() }

// Block is a list of nodes, with the nodes that run after a failure and those that run in any case.
type Block struct {
	Main, Rescue, Always []Node
	// Role is set if the block holds all of that role's own tasks.
	Role *Role
}

func (*Block) node() {}

// Len returns the number of nodes in all three sections.
func (b *Block) Len() int { return len(b.Main) + len(b.Rescue) + len(b.Always) }

// At returns a node by its place in the three sections, counted through.
func (b *Block) At(i int) Node {
	if i < len(b.Main) {
		return b.Main[i]
	}
	if i -= len(b.Main); i < len(b.Rescue) {
		return b.Rescue[i]
	}
	return b.Always[i-len(b.Rescue)]
}

// Tasks yields the tasks under b in order. With mainOnly it leaves out rescue and always sections.
func (b *Block) Tasks(mainOnly bool) iter.Seq[*Task] {
	return func(yield func(*Task) bool) { b.walk(mainOnly, yield) }
}

func (b *Block) walk(mainOnly bool, yield func(*Task) bool) bool {
	count := b.Len()
	if mainOnly {
		count = len(b.Main)
	}
	for i := range count {
		switch n := b.At(i).(type) {
		case *Task:
			if !yield(n) {
				return false
			}
		case *Block:
			if !n.walk(mainOnly, yield) {
				return false
			}
		}
	}
	return true
}
