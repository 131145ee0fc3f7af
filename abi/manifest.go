package abi

import "encoding/json"

// ManifestSection is the name of the custom section that holds a Manifest as JSON.
const ManifestSection = "playwarden.manifest"

// Manifest describes the plugins in one Wasm file.
type Manifest struct {
	// ABI is the version that the plugins were written against.
	ABI     int      `json:"abi"`
	Plugins []Plugin `json:"plugins"`
}

// Plugin describes one plugin. Of Module, Strategy and Callback, only the one for its kind counts.
type Plugin struct {
	// Name is a short name, or a full one such as ansible.builtin.copy, which answers to its last part too.
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Kind    Kind     `json:"kind"`
	// Version is the author's label for this release, such as 1.2.0. It is shown, and never compared.
	Version string `json:"version,omitempty"`

	Summary     string `json:"summary,omitempty"`
	Description string `json:"description,omitempty"`
	Example     string `json:"example,omitempty"`

	Capabilities []Capability `json:"capabilities,omitempty"`
	// Options are a module's parameters, a strategy's play variables or a callback's settings.
	Options []Option `json:"options,omitempty"`
	Rules

	Module   ModuleSpec   `json:"module,omitzero"`
	Strategy StrategySpec `json:"strategy,omitzero"`
	Callback CallbackSpec `json:"callback,omitzero"`
}

// Capability is a kind of effect that a plugin asks for.
type Capability string

// The capabilities. All but CapController and CapArtifacts act on a module's one target. Other kinds have
// CapNetwork from the controller.
const (
	CapRead    Capability = "read"
	CapWrite   Capability = "write"
	CapExecute Capability = "execute"
	CapNetwork Capability = "network"
	// CapController reaches the controller's files that the plugin's own options name, and no others.
	CapController Capability = "controller"
	// CapRsync lets the engine run the controller's rsync on those files.
	CapRsync Capability = "rsync"
	// CapArtifacts gives a callback Recap.Artifacts, in which secrets are not masked.
	CapArtifacts Capability = "artifacts"
)

// Type is what the engine converts an option's value to.
type Type string

// The types, with Ansible's names and conversions.
const (
	TypeString Type = "str"
	// TypePath is a string in which the engine expands ~ and $NAME on the target.
	TypePath  Type = "path"
	TypeBool  Type = "bool"
	TypeInt   Type = "int"
	TypeFloat Type = "float"
	TypeList  Type = "list"
	TypeDict  Type = "dict"
	TypeRaw   Type = "raw"
	TypeJSON  Type = "json"
	TypeBytes Type = "bytes"
	TypeBits  Type = "bits"
)

// Option describes one named value that a plugin takes. The plugin gets it under Name, converted, and with its default.
type Option struct {
	Name        string   `json:"name"`
	Aliases     []string `json:"aliases,omitempty"`
	Description string   `json:"description,omitempty"`
	// Type defaults to TypeString. Elements is the type of a list's items.
	Type     Type              `json:"type,omitempty"`
	Elements Type              `json:"elements,omitempty"`
	Required bool              `json:"required,omitempty"`
	Default  json.RawMessage   `json:"default,omitempty"`
	Choices  []json.RawMessage `json:"choices,omitempty"`
	// Secret keeps the value out of all output.
	Secret bool `json:"secret,omitempty"`
	// Binary lets a value hold bytes that are not UTF-8. Each comes as a JSON escape from \udc80 to \udcff, whose
	// low byte it is. Without Binary, such a value is refused. It is taken for a file's content, so a result's
	// invocation does not show it.
	Binary bool `json:"binary,omitempty"`
	// Unsupported, if set, says why the option is refused. Giving it any value but its default is an error.
	Unsupported string `json:"unsupported,omitempty"`
	// Controller marks the value as a path on the controller.
	Controller *ControllerPath `json:"controller,omitempty"`

	// Options and Rules describe the keys of a dict, or of each dict in a list.
	Options []Option `json:"options,omitempty"`
	Rules

	// Env and Config are where a callback's option comes from: environment variables, then ansible.cfg keys written
	// as section.key. The first that is set wins.
	Env    []string `json:"env,omitempty"`
	Config []string `json:"config,omitempty"`
}

// ControllerPath says how an option's path on the controller may be used. A default never counts as such a path.
type ControllerPath struct {
	// Write allows writing at and under the path. Without it the path is for reading.
	Write bool `json:"write,omitempty"`
	// Folder is searched for a relative path beside the role and the playbook: files or templates.
	Folder string `json:"folder,omitempty"`
	// Unless names a bool option, such as remote_src, that makes the path one on the target.
	Unless string `json:"unless,omitempty"`
	// FirstWord says that the value is a command line, whose first word is the path.
	FirstWord bool `json:"first_word,omitempty"`
	// If names an option that must have the value Is, or else the path is on the target.
	If string `json:"if,omitempty"`
	Is string `json:"is,omitempty"`
	// Key says that the value is a dict of dicts, each of which may have a path under this key.
	Key string `json:"key,omitempty"`
}

// Rules tie options to each other.
type Rules struct {
	MutuallyExclusive [][]string          `json:"mutually_exclusive,omitempty"`
	RequiredTogether  [][]string          `json:"required_together,omitempty"`
	RequiredOneOf     [][]string          `json:"required_one_of,omitempty"`
	RequiredIf        []RequiredIf        `json:"required_if,omitempty"`
	RequiredBy        map[string][]string `json:"required_by,omitempty"`
}

// RequiredIf requires options when another has a given value: all of them, or with Any at least one.
type RequiredIf struct {
	Option   string          `json:"option"`
	Value    json.RawMessage `json:"value"`
	Requires []string        `json:"requires"`
	Any      bool            `json:"any,omitempty"`
}

// ModuleSpec is what only a module's manifest says.
type ModuleSpec struct {
	// CheckMode says that the module predicts its changes. Without it, the engine skips the module in check mode.
	CheckMode bool `json:"check_mode,omitempty"`
	DiffMode  bool `json:"diff_mode,omitempty"`
	// Overlay lets a plan run the module outside check mode, with its writes kept in an overlay, although it can do more
	// than read and write. Each Exec and HTTP that lacks Looks then fails with CodeWithheld.
	Overlay bool `json:"overlay,omitempty"`
	// RunsCommand says that the module does nothing but run the command that its task gives. A plan then runs it for real
	// where the task has both check_mode: false and changed_when: false. It needs CapExecute.
	RunsCommand bool `json:"runs_command,omitempty"`
	// FinalArguments names the arguments for which a task's failed_when cannot overrule the engine's complaint, with "*"
	// for all. A name need not be an option's.
	FinalArguments []string `json:"final_arguments,omitempty"`
	// Varies says that what the module writes rests on the clock or on random bytes, so a plan cannot predict it.
	Varies *Condition `json:"varies,omitempty"`
	// Manages says what the module's option "name" names, so that a plan can list it.
	Manages Managed `json:"manages,omitempty"`
	// FreeForm names the option that gets the text of a task such as "command: ls -l".
	FreeForm string `json:"free_form,omitempty"`
	// Facts names the target's facts that the module gets, without the ansible_ prefix. Three come from the target's
	// variables instead, since a user chooses them: package_use, rsync_path, and python_interpreter, which falls back
	// on the setting interpreter_python.
	Facts []string `json:"facts,omitempty"`
	// Uses names the modules that it may hand over to.
	Uses []string `json:"uses,omitempty"`
	// Detaches says that the module passes ModuleCall.Job on to an Exec, so that an async task outlives the run.
	Detaches bool `json:"detaches,omitempty"`
	// NoAsync makes an async task fail. A module that renders templates needs it.
	NoAsync bool `json:"no_async,omitempty"`
	// Reboots says that the module takes its target down. It is refused on a local connection. Once it has reached
	// the target, a lost connection fails only the operation, with CodeUnreachable.
	Reboots bool `json:"reboots,omitempty"`
	// OnlyLooks says that the module changes nothing on its target, so a resumed run repeats it without asking. It
	// implies KeepsService.
	OnlyLooks bool `json:"only_looks,omitempty"`
	// KeepsService says that the module cannot take its target out of service. Unless the user sets forks, any other
	// module runs on five hosts at a time.
	KeepsService bool `json:"keeps_service,omitempty"`
	// GathersFacts lets equal calls to one target in one wave share one execution, and leaves out of the task's
	// environment what is still undefined. It needs OnlyLooks.
	GathersFacts bool `json:"gathers_facts,omitempty"`
	// Edits lists the files that the module reads and then rewrites, so that calls that share one on one machine take
	// turns. An entry is a path in which {name} stands for an option's value, and is dropped if that has none. A
	// folder stands for all that is under it. Without Edits, a module that has CapWrite or DiffMode takes turns with
	// every other edit; an empty list says that it needs no turn.
	Edits []string `json:"edits,omitzero"`
	// Shell has the engine name the target's shell in an option.
	Shell *ShellUse `json:"shell,omitempty"`
	// JobDir names an option that the engine sets to the folder of the target's async jobs. The module's result is
	// then taken for a job's status.
	JobDir string `json:"job_dir,omitempty"`
	// ReplacedBy lets modules of any kind, Python included, run in this one's place. It needs CapExecute, not narrowed.
	ReplacedBy *Replacement `json:"replaced_by,omitempty"`
	Returns    []Return     `json:"returns,omitempty"`
}

// Managed is a kind of thing that a module manages.
type Managed string

// The kinds. Files in a plan may belong to a user or a group that a module would make.
const (
	ManagesPackage Managed = "package"
	ManagesService Managed = "service"
	ManagesUser    Managed = "user"
	ManagesGroup   Managed = "group"
)

// Condition holds for every call, or with If for those in which that bool option is true.
type Condition struct {
	If string `json:"if,omitempty"`
}

// ShellUse says which option gets the target's shell, if that is not /bin/sh and the task gives the option no value.
type ShellUse struct {
	Option string `json:"option"`
	// If names a bool option without which the module uses no shell.
	If string `json:"if,omitempty"`
}

// Replacement chooses a module that gets the task's arguments, less Option.
type Replacement struct {
	// Option holds the choice. If it is empty or "auto", the first of ModuleSpec.Facts that is neither holds it.
	Option string `json:"option"`
	// Modules has the full names of those that may be chosen, each by that name or by its last part.
	Modules []string `json:"modules"`
}

// Return documents one key of a module's result.
type Return struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// StrategySpec is what only a strategy's manifest says.
type StrategySpec struct {
	// Lockstep makes any_errors_fatal and max_fail_percentage apply to each wave.
	Lockstep bool `json:"lockstep,omitempty"`
	// IgnoresRunOnce has a run_once task run on every host, with a warning, as under Ansible's free. Otherwise it runs
	// once for each batch, on the first host to reach it.
	IgnoresRunOnce bool `json:"ignores_run_once,omitempty"`
	// Forks, if set, replaces the engine's default for forks. It never overrides the user's choice.
	Forks int `json:"forks,omitempty"`
	// FailureLimit says that the strategy acts on the play's failure limit itself.
	FailureLimit bool `json:"failure_limit,omitempty"`
	// Variables names the host variables that it is told, and VariablesFrom the options whose values name more. A
	// variable that holds a secret fails the run.
	Variables     []string `json:"variables,omitempty"`
	VariablesFrom []string `json:"variables_from,omitempty"`
	// Groups names the groups whose members it is told, perhaps with wildcards. GroupsFrom is as VariablesFrom.
	Groups     []string `json:"groups,omitempty"`
	GroupsFrom []string `json:"groups_from,omitempty"`
	// Steps has it told each step's name and tags.
	Steps bool `json:"steps,omitempty"`
}

// CallbackSpec is what only a callback's manifest says.
type CallbackSpec struct {
	// Stdout says that the callback prints the run. Only one such is in use at a time.
	Stdout bool `json:"stdout,omitempty"`
	// NeedsEnabled keeps a callback that was found idle until the settings name it.
	NeedsEnabled bool `json:"needs_enabled,omitempty"`
	// Events lists what it subscribes to. Empty means all. EventRunStart always comes.
	Events []EventType `json:"events,omitempty"`
	// Results says when an event carries the whole result. Otherwise it carries the keys in Fields.
	Results Results  `json:"results,omitempty"`
	Fields  []string `json:"fields,omitempty"`
	// ForPeople says that no program reads the output, so a key or a number that is a secret is masked too. Otherwise
	// only strings are, and a result keeps its shape.
	ForPeople bool `json:"for_people,omitempty"`
}

// Results says which results a callback gets whole. The default is none.
type Results string

// The choices of Results.
const (
	ResultsAll Results = "all"
	// ResultsShown is those that Ansible's default output shows: failures, those with Event.Show, and all from -v on.
	ResultsShown Results = "shown"
)
