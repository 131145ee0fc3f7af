package playbook

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// Kind says what running a task means.
type Kind uint8

// The kinds of task. Imports have none: they are gone once the playbook is loaded.
const (
	// Call runs a module or a statement.
	Call Kind = iota
	Meta
	IncludeTasks
	IncludeRole
	// Gather is the fact gathering that opens a play, and Flush a flush of handlers that ends a section.
	Gather
	Flush
	importTasks
	importRole
)

// Module is what a task calls.
type Module interface {
	// Name is the full name, such as ansible.builtin.copy.
	Name() string
	// FreeForm reports whether the module takes a command line, in which most key=value words are plain text.
	FreeForm() bool
	// Check returns what is known to be wrong with raw arguments. It becomes the task's Refusal.
	Check(args *value.Map, pos diag.Pos) error
}

// Task is a task or a handler.
type Task struct {
	*Context
	Pos  diag.Pos
	Kind Kind
	// Name is raw, and nil if there is none.
	Name any

	// Action is the module's name as written. If that is a template, it is in Chosen, and Module is nil.
	Action string
	Chosen *value.Template
	Module Module
	// Args holds the arguments in layers, weakest first. Each is a *value.Map, or a template that gives one.
	Args []any
	// Own holds the task as written, for the keywords that nothing inherits.
	Own *value.Map

	Register string
	Loop     *Loop

	// Handler is set for a handler, and for the tasks that a handler includes.
	Handler bool
	// Listen holds a handler's topics, which are never templates.
	Listen []string
	// Group is shared by handlers that stand next to each other in one list or block. Of two handlers with one
	// name, that of the later group wins, and within a group the first.
	Group *diag.Pos

	// includedFrom is the context around an include. Its tasks inherit from that, not from the include itself.
	includedFrom *Context
	refusals     diag.List
}

func (*Task) node() {}

// Setting returns one of the keywords that only a task has, such as until, or nil.
func (t *Task) Setting(keyword string) *Setting { return settingOf(t.Own, keyword) }

// Arg returns an argument that is written in the task itself.
func (t *Task) Arg(name string) any {
	for i := len(t.Args) - 1; i >= 0; i-- {
		if layer, ok := t.Args[i].(*value.Map); ok && layer.Has(name) {
			return layer.Value(name)
		}
	}
	return nil
}

// Title returns how the task is shown, given its name as text.
func (t *Task) Title(name string) string {
	if name == "" {
		name = t.Action
		if t.Kind == IncludeRole {
			name += " : " + value.Str(t.Arg("name"))
		}
	}
	if t.Role != nil && t.Kind != IncludeRole {
		return t.Role.FullName() + " : " + name
	}
	return name
}

// Matches reports whether the task is one that --start-at-task may mean by a name or a pattern.
func (t *Task) Matches(pattern string) bool {
	name := value.StrOrEmpty(t.Name)
	return t.Kind != Flush && slices.ContainsFunc([]string{name, t.Title(name)}, func(name string) bool {
		return name == pattern || pyre.Fnmatch(name, pattern)
	})
}

// Loop is a task's loop or with_ keyword, and its loop_control.
type Loop struct {
	Setting
	// Lookup is the name after with_, and empty for loop.
	Lookup  string
	Control *value.Map
}

// Option returns a key of loop_control, or nil.
func (l *Loop) Option(key string) *Setting { return settingOf(l.Control, key) }
