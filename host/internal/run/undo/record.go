// Package undo keeps what a run's operations replace or remove, and puts it back.
//
//	Log      follows a run. Before each batch of writes it stores a step: what is at those paths, with old contents
//	History  a log that has been read
//	Undoer   takes back a history's steps, the newest first, each as the user who made it
//
// A path is restored only if it is still as its step left it. That one rule protects later changes, and makes it safe
// to undo again after an interruption. docs/undo.md has the format.
package undo

import (
	"encoding/json"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/recordfile"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

var format = &recordfile.Kind{
	Magic: "playwarden-undo", Version: "1", Article: "an", Noun: "undo log",
	IfDamaged: "it is not known what was changed", IfUnwritable: "no more files are changed",
	DamagedHint: "use a copy that is whole",
}

// record is one line. Exactly one field is set, but for a piece. The names in JSON are the format.
type record struct {
	// Piece numbers the old content that Data is the next part of. It comes first, so that a reader can pass it over.
	Piece int    `json:"piece,omitempty"`
	Data  []byte `json:"data,omitempty"`

	// Run is the time at which a run began.
	Run   string       `json:"run,omitempty"`
	Way   *wayRecord   `json:"way,omitempty"`
	Step  *step        `json:"step,omitempty"`
	After *afterRecord `json:"after,omitempty"`
	Alive *aliveRecord `json:"alive,omitempty"`
	// Harmless is the number of an Outside that turned out to change nothing.
	Outside  *outside      `json:"outside,omitempty"`
	Harmless int           `json:"harmless,omitempty"`
	Notified *notification `json:"notified,omitempty"`

	// Undoing has the paths that are about to be restored, and Undone those that were left.
	Undoing *progress `json:"undoing,omitempty"`
	Undone  *progress `json:"undone,omitempty"`
}

func marshal(r record) []byte {
	text, _ := json.Marshal(r) // A record holds only texts and numbers.
	return text
}

type wayRecord struct {
	Number int `json:"number"`
	conn.Way
}

// step is one batch of writes, recorded before it is sent.
type step struct {
	Number int `json:"number"`
	Way    int `json:"way"`
	// Time is the target's clock before the change.
	Time int64 `json:"time"`
	// Secret says that no content may be shown.
	Secret  bool     `json:"secret,omitempty"`
	Entries []*entry `json:"entries"`

	// way is the record that Way names. finished says that the run saw the step's end.
	way      *wayRecord
	finished bool
	// lasted is how long after Time a program of the step was last known to run.
	lasted time.Duration
	// undone says that an undo has come to the step's end.
	undone bool
}

// entry is one path of a step.
type entry struct {
	Before ops.Node `json:"before"`
	Role   role     `json:"role"`
	// Content numbers the pieces of a file's old content.
	Content int `json:"content,omitempty"`

	// The rest counts only if the run was cut off before it saw what the step did. Expected has the type and the
	// content of each thing that the operations put there.
	Expected []ops.Node `json:"expected,omitempty"`
	// ByProgram says that a program writes there, Backup that the old file is copied to a name that is not known yet,
	// and Temporary that the path and all under it are a module's own.
	ByProgram bool `json:"by_program,omitempty"`
	Backup    bool `json:"backup,omitempty"`
	Temporary bool `json:"temporary,omitempty"`

	// after is what the step left, if that is known.
	after *ops.Node
	// begun says that an undo has set out to restore the path, and left that it has given up.
	begun, left bool
}

// role says what a step may do to a path. Each includes those before it.
type role int

const (
	// holds is a folder whose time changes with what it holds.
	holds role = iota
	// attributes keeps its content.
	attributes
	replaced
)

func (e *entry) path() string { return e.Before.Path }

// isIdle reports whether the step is known to have left the path as it was, apart from a folder's time.
func (e *entry) isIdle() bool {
	before, after := &e.Before, e.after
	switch {
	case e.Role == holds:
		return true
	case after == nil || !same(before, after):
		return false
	case before.Type == abi.Directory:
		return e.Role == replaced || before.Mtime == after.Mtime && before.Atime == after.Atime
	}
	return before.Inode == after.Inode && before.Mtime == after.Mtime && (e.Role == replaced || before.Atime == after.Atime)
}

func same(a, b *ops.Node) bool { return a.SameContent(b) && a.SameAttributes(b) }

// afterRecord has what a step left. A node that no entry names is one that was not there before.
type afterRecord struct {
	Step  int        `json:"step"`
	Nodes []ops.Node `json:"nodes"`
}

// aliveRecord says that a step's program still ran so many nanoseconds after the step's time.
type aliveRecord struct {
	Step   int           `json:"step"`
	Lasted time.Duration `json:"lasted"`
}

// outside is a task that may have changed what the log does not cover.
type outside struct {
	Number int    `json:"number"`
	Host   string `json:"host"`
	Task   string `json:"task"`
	Module string `json:"module"`
}

// notification is a handler's name or topic, which a task has notified in a play.
type notification struct {
	Host string `json:"host"`
	// Play is the play's name. Where that is empty or an earlier play's, "#" and a count follow.
	Play string `json:"play"`
	Name string `json:"name"`
}

type progress struct {
	Step  int      `json:"step"`
	Paths []string `json:"paths,omitempty"`
}
