package abi

import "encoding/json"

// EventType says what happened.
type EventType string

// The events, each with the fields that it sets.
const (
	// EventRunStart comes first: Run.
	EventRunStart EventType = "run_start"
	// EventPlaybookStart: Path.
	EventPlaybookStart EventType = "playbook_start"
	// EventPlayStart comes for each batch: Play.
	EventPlayStart EventType = "play_start"
	// EventNoHostsMatched and EventNoHostsLeft end a play early.
	EventNoHostsMatched EventType = "no_hosts_matched"
	EventNoHostsLeft    EventType = "no_hosts_left"
	// EventTaskStart comes before any other event with its TaskID: TaskID, Task.
	EventTaskStart EventType = "task_start"
	// EventHostStart: TaskID, Host.
	EventHostStart EventType = "host_start"
	// EventOutput has what a running command has printed, if the user asked to see that live: TaskID, Host, Delegate,
	// Stream, Message. Unless the callback that prints the run names it in CallbackSpec.Events, the engine prints it
	// to standard error.
	EventOutput EventType = "output"
	// EventItem ends a loop item: TaskID, Host, Delegate, Status, Label, Result, Show, Diff, Message.
	EventItem EventType = "item"
	// EventResult ends a task on a host: TaskID, Host, Delegate, Status, Ignored, Looped, Result, Show, Diff, Message.
	EventResult EventType = "result"
	// EventRetry: TaskID, Host, Delegate, Left, Result.
	EventRetry EventType = "retry"
	// EventAsyncPoll and EventAsyncEnd: TaskID, Host, Status, Result.
	EventAsyncPoll EventType = "async_poll"
	EventAsyncEnd  EventType = "async_end"
	// EventInclude: TaskID, Path (a file or a role's name), Hosts, Label.
	EventInclude EventType = "include"
	// EventNotify says that a handler is now due: Host, Label (the handler's name).
	EventNotify EventType = "notify"
	// EventNotice, EventWarning and EventError are the engine's own words: Message.
	EventNotice  EventType = "notice"
	EventWarning EventType = "warning"
	EventError   EventType = "error"
	// EventRecap ends a playbook: Recap.
	EventRecap EventType = "recap"
	// EventPlan follows the last playbook of "playwarden plan": Result, which holds what --json prints.
	EventPlan EventType = "plan"
	// EventRunEnd comes last.
	EventRunEnd EventType = "run_end"
)

// Event is something that happened in a run, with secrets removed. A callback's input is one or more of them as
// JSON, one on each line.
type Event struct {
	Type EventType `json:"type"`
	// Time is microseconds since 1970.
	Time int64 `json:"time"`

	Run  *Run  `json:"run,omitempty"`
	Play *Play `json:"play,omitempty"`
	Task *Task `json:"task,omitempty"`
	// TaskID is unique in the run. A task that starts on hosts at different times has several EventTaskStart with one id.
	TaskID int `json:"task_id,omitempty"`

	Host     string   `json:"host,omitempty"`
	Delegate string   `json:"delegate,omitempty"`
	Hosts    []string `json:"hosts,omitempty"`
	Path     string   `json:"path,omitempty"`
	// Label is a loop item as text.
	Label *string `json:"label,omitempty"`

	Status  Status `json:"status,omitempty"`
	Ignored bool   `json:"ignored,omitempty"`
	// Looped says that the task's items have had their own events.
	Looped bool `json:"looped,omitempty"`
	// Show says that the result is the task's purpose, as with debug, and is shown at any verbosity.
	Show   bool            `json:"show,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	// Diff is a unified diff, in diff mode.
	Diff string `json:"diff,omitempty"`
	// Left is how many retries are left.
	Left int `json:"left,omitempty"`
	// Message, with a failure, says where and why, and may span lines. In EventOutput, it is one or more lines, each
	// with its line end.
	Message string `json:"message,omitempty"`
	// Stream is Stdout or Stderr.
	Stream int `json:"stream,omitempty"`

	Recap *Recap `json:"recap,omitempty"`
}

// Run holds what stays the same for a whole run.
type Run struct {
	// Plugin is the callback's name in the manifest, and Options holds its options.
	Plugin    string          `json:"plugin"`
	Options   json.RawMessage `json:"options,omitempty"`
	Verbosity int             `json:"verbosity,omitempty"`
	Check     bool            `json:"check,omitempty"`
	Diff      bool            `json:"diff,omitempty"`
	// Color says whether to print colours, and Columns how wide the terminal is.
	Color   bool `json:"color,omitempty"`
	Columns int  `json:"columns"`
	// Zone is the controller's seconds east of UTC.
	Zone int `json:"zone,omitempty"`
	// ID is a random UUID, which all the run's callbacks share.
	ID string `json:"id,omitempty"`
	// Tags, SkipTags and Limit are what --tags, --skip-tags and --limit, or their settings, select.
	Tags     []string `json:"tags,omitempty"`
	SkipTags []string `json:"skip_tags,omitempty"`
	Limit    string   `json:"limit,omitempty"`
}

// Play describes a play.
type Play struct {
	// ID is unique in the run, and shared by the play's batches.
	ID      int    `json:"id"`
	Name    string `json:"name"`
	Pattern string `json:"pattern"`
	// Path is file:line.
	Path     string `json:"path"`
	Check    bool   `json:"check,omitempty"`
	Lockstep bool   `json:"lockstep,omitempty"`
}

// Task describes a task or a handler.
type Task struct {
	// Name is as it is shown, with its role in front.
	Name string `json:"name"`
	// Action is the module as the task spells it, and Module its full name.
	Action string `json:"action"`
	Module string `json:"module"`
	Role   string `json:"role,omitempty"`
	// Path is file:line.
	Path    string `json:"path"`
	Handler bool   `json:"handler,omitempty"`
	Check   bool   `json:"check,omitempty"`
	NoLog   bool   `json:"no_log,omitempty"`
	// Tags are its own and those that it inherits, sorted.
	Tags []string `json:"tags,omitempty"`
}

// Recap holds a playbook's totals.
type Recap struct {
	// Hosts is sorted by name.
	Hosts []HostRecap `json:"hosts"`
	// NeverStarted names the hosts that a strategy declined.
	NeverStarted []string `json:"never_started,omitempty"`
	// Custom holds what set_stats stored, by host name or under "_run".
	Custom json.RawMessage `json:"custom,omitempty"`
	// Artifacts is what Custom has under "_run", with nothing masked. Only a callback with CapArtifacts gets it.
	Artifacts json.RawMessage `json:"artifacts,omitempty"`
}

// HostRecap holds one host's totals.
type HostRecap struct {
	Host        string `json:"host"`
	OK          int    `json:"ok"`
	Changed     int    `json:"changed"`
	Unreachable int    `json:"unreachable"`
	Failed      int    `json:"failed"`
	Skipped     int    `json:"skipped"`
	Rescued     int    `json:"rescued"`
	Ignored     int    `json:"ignored"`
}
