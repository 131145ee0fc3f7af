package journal

import (
	"encoding/json"

	"github.com/playwarden/playwarden/host/internal/format/recordfile"
)

var format = &recordfile.Kind{
	Magic: "playwarden-journal", Version: "2", Earlier: []string{"1"}, Article: "a", Noun: "journal",
	IfDamaged: "it is not known what was done", IfUnwritable: "nothing more is started",
	DamagedHint: "use a copy that is whole, or start anew with another file",
}

func collect(records *[][]byte) recordfile.Visit {
	return func(record []byte, _ recordfile.Position) error {
		*records = append(*records, record)
		return nil
	}
}

// record is one line. Exactly one field is set. The names in JSON are the format: see docs/journal.md.
type record struct {
	Run     *runRecord   `json:"run,omitempty"`
	Outline *unit        `json:"outline,omitempty"`
	Play    *playRecord  `json:"play,omitempty"`
	Start   *Item        `json:"start,omitempty"`
	Item    *Item        `json:"item,omitempty"`
	Value   *valueRecord `json:"value,omitempty"`
	Step    *Step        `json:"step,omitempty"`
	Done    *Place       `json:"done,omitempty"`
	Cleared *Place       `json:"cleared,omitempty"`
	Secret  Value        `json:"secret,omitempty"`
	End     *endRecord   `json:"end,omitempty"`
}

// Value is a value as it is stored.
type Value = json.RawMessage

// runRecord opens a run, or a resumed one.
type runRecord struct {
	// Salt keys the digests. Only the first run has one.
	Salt  string            `json:"salt,omitempty"`
	Time  string            `json:"time"`
	Flags map[string]string `json:"flags"`
}

// endRecord closes a run. Complete says that nothing is left to resume.
type endRecord struct {
	Complete bool `json:"complete"`
}

// playRecord opens a play. Answers holds the digests of the answers to prompts that are not private.
type playRecord struct {
	Play    int               `json:"play"`
	Batches [][]string        `json:"batches"`
	Answers map[string]string `json:"answers,omitempty"`

	seq int
}

// Place is where a host is: the ids of a play, of a task, and of the flush that the task runs under.
type Place struct {
	Host  string `json:"host"`
	Play  int    `json:"play"`
	Task  int    `json:"task,omitempty"`
	Flush int    `json:"flush,omitempty"`
}

// Item is the outcome of one loop item, or of a task that has no loop.
type Item struct {
	Place
	// Key tells the items of a step apart. It is empty without a loop.
	Key string `json:"key,omitempty"`
	// Once says that the host runs the step for its whole wave.
	Once bool `json:"once,omitempty"`

	Module        string `json:"module,omitempty"`
	Status        string `json:"status,omitempty"`
	Unknown       bool   `json:"unknown,omitempty"`
	Ignored       bool   `json:"ignored,omitempty"`
	Excused       bool   `json:"excused,omitempty"`
	NoLog         bool   `json:"no_log,omitempty"`
	Delegate      string `json:"delegate,omitempty"`
	DelegateFacts bool   `json:"delegate_facts,omitempty"`
	Cacheable     bool   `json:"cacheable,omitempty"`
	Notify        Value  `json:"notify,omitempty"`
	Result        Value  `json:"result,omitempty"`
	Facts         Value  `json:"facts,omitempty"`
	Set           Value  `json:"set,omitempty"`
	Stats         Value  `json:"stats,omitempty"`
	Args          Value  `json:"args,omitempty"`
	Again         Value  `json:"again,omitempty"`
	Include       Value  `json:"include,omitempty"`
	LoopVars      Value  `json:"loop_vars,omitempty"`
	Index         int    `json:"index,omitempty"`
}

// Interrupted is the status of an item that was stopped before it touched its target, or between two tries.
const Interrupted = "interrupted"

func (i *Item) failed() bool {
	return i.Status == "failed" || i.Status == "unreachable" || i.Status == Interrupted
}

// Step is one host's whole step.
type Step struct {
	Place
	Kind StepKind `json:"kind"`
	// Stopped says that the step ended the host's run, and so is tried again.
	Stopped bool `json:"stopped,omitempty"`
	Once    bool `json:"once,omitempty"`
	// Racy marks a meta task that acted on hosts wherever they happened to be.
	Racy bool `json:"racy,omitempty"`

	Keys     []string `json:"items,omitempty"`
	Looped   bool     `json:"looped,omitempty"`
	Register string   `json:"register,omitempty"`
	// Uses holds the digest of each variable that the step asked for, and Others those of other hosts.
	Uses   map[string]string            `json:"uses,omitempty"`
	Others map[string]map[string]string `json:"others,omitempty"`

	// Sources holds the digests of the files on the controller that the step sent or rendered.
	Sources map[string]string `json:"sources,omitempty"`

	// Items holds the items by their keys.
	Items map[string]*Item `json:"-"`
	// Aftermath lists the steps that ran because the host had stopped here, or just before.
	Aftermath []*Step `json:"-"`
	// Seq orders steps as they ended. Settled says that the step lies before the first place where a host stopped.
	Seq     int  `json:"-"`
	Settled bool `json:"-"`
	// began is the number of the step's first record.
	began int
	// excused says that the step lay past the stop when the run was resumed, so that what it rests on could be changed.
	excused bool
}

// StepKind says what a host did at a step.
type StepKind string

// The kinds of step.
const (
	// Ran has items. Passed has none: another host ran the step for all, or the condition of a meta task was false.
	Ran    StepKind = "ran"
	Passed StepKind = "passed"
	// Acted is a meta task whose condition held.
	Acted StepKind = "acted"
	// Diverted has no task: another host's failure became this one's too.
	Diverted StepKind = "diverted"
)

// Unknown reports whether any of the step's items has an outcome that is not known.
func (s *Step) Unknown() bool {
	for _, item := range s.Items {
		if item.Unknown {
			return true
		}
	}
	return false
}
