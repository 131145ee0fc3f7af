package abi

import "encoding/json"

// ModuleCall is a module's input, as JSON. Its output is one JSON object with Ansible's keys: changed, failed, msg,
// skipped, diff, warnings, ansible_facts, and any of its own.
type ModuleCall struct {
	// Plugin is the name in the manifest, since one file may hold many plugins.
	Plugin string `json:"plugin"`
	// Args holds the validated options. One that has no value and no default is absent.
	Args      json.RawMessage `json:"args"`
	Check     bool            `json:"check,omitempty"`
	Diff      bool            `json:"diff,omitempty"`
	Verbosity int             `json:"verbosity,omitempty"`
	// RawOnTerminal says that a Raw gets a terminal on this target, as it does over SSH.
	RawOnTerminal bool `json:"raw_on_terminal,omitempty"`
	// Attachments says that the engine takes a BulkRequest.
	Attachments bool `json:"attachments,omitempty"`
	// Facts holds those of ModuleSpec.Facts that are known.
	Facts map[string]json.RawMessage `json:"facts,omitempty"`
	// Job is set for an async task, if the module detaches.
	Job *Job `json:"job,omitempty"`
}

// KeyFinal is a key of a failed result. If it is true, the task's failed_when cannot overrule the failure. It is for
// what must hold before the module's work can even be tried.
const KeyFinal = "playwarden_final"

// Job is a command that runs on by itself on the target.
//
// Its status is a JSON object in the file Dir/ID. While it runs, that has started true and finished false. At its
// end the file is replaced by Result, with rc, stdout, stderr, start, end and delta added, and with failed and msg
// if rc is not zero or the time ran out.
type Job struct {
	ID string `json:"id"`
	// Dir may start with ~.
	Dir string `json:"dir"`
	// Seconds is how long the command may run before it is stopped, as with Exec.TimeoutMS.
	Seconds int             `json:"seconds"`
	Result  json.RawMessage `json:"result,omitempty"`
	// KeepNewlines leaves the line ends at the end of stdout and stderr.
	KeepNewlines bool `json:"keep_newlines,omitempty"`
	// Remove names a file or folder to delete when the command has ended.
	Remove string `json:"remove,omitempty"`
}
