package abi

import "encoding/json"

// Source describes the controller path that an option names, in Reply.File, following links. A regular file comes
// with a Handle and its SHA-1. For a folder, Reply.Files lists what is under it in the same way, with relative paths.
type Source struct {
	Option string `json:"option"`
	// Entry chooses among the paths of an option that has ControllerPath.Key.
	Entry string `json:"entry,omitempty"`
	// KeepLinks lists links under a folder as links.
	KeepLinks bool `json:"keep_links,omitempty"`
	// KeepVault leaves a vault encrypted.
	KeepVault bool `json:"keep_vault,omitempty"`
	// Early lets a large file come without its SHA-1, which the engine works out meanwhile. Ask again to get it.
	Early bool `json:"early,omitempty"`
}

// Render has the engine render the template file that an option names, with the task's variables. Reply.File has
// the template's path and mode, and the output's Handle, size and SHA-1. An empty field means Ansible's default.
type Render struct {
	Option string `json:"option"`
	// Dest is the value of template_destpath.
	Dest          string `json:"dest,omitempty"`
	Newline       string `json:"newline,omitempty"`
	Encoding      string `json:"encoding,omitempty"`
	BlockStart    string `json:"block_start,omitempty"`
	BlockEnd      string `json:"block_end,omitempty"`
	VariableStart string `json:"variable_start,omitempty"`
	VariableEnd   string `json:"variable_end,omitempty"`
	CommentStart  string `json:"comment_start,omitempty"`
	CommentEnd    string `json:"comment_end,omitempty"`
	TrimBlocks    *bool  `json:"trim_blocks,omitempty"`
	LstripBlocks  bool   `json:"lstrip_blocks,omitempty"`
}

// Fetch copies the target's file Path to the controller path that a writable option names. The engine chooses the
// place: OPTION/HOST/PATH, or with Flat the option's own path (a folder, if that ends in a slash). Reply.File
// describes the controller's file with its SHA-1, and Reply.Data holds its MD5 in hex.
type Fetch struct {
	Path   string `json:"path"`
	Option string `json:"option"`
	Flat   bool   `json:"flat,omitempty"`
	// Peek only describes what is at that place now.
	Peek bool `json:"peek,omitempty"`
	// Verify has the target read its file a second time. Reply.Files then describes that one file, with its SHA-1.
	Verify bool `json:"verify,omitempty"`
}

// Save writes a callback's file at the path that a writable option names, or at the relative path Name under it.
// The file is replaced atomically unless Append is set.
type Save struct {
	Option string `json:"option"`
	Name   string `json:"name,omitempty"`
	Data   []byte `json:"data"`
	Append bool   `json:"append,omitempty"`
	// Mode may have the bits of 0o664. Zero means 0o600, or with Append the mode that the file has.
	Mode uint32 `json:"mode,omitempty"`
	// Pickup says that another program deletes the file once it has read it. The run does not end before the last such
	// file is gone, unless that program stops deleting them.
	Pickup bool `json:"pickup,omitempty"`
}

// Sleep waits without spending the module's compute time.
type Sleep struct {
	MS int64 `json:"ms"`
}

// Reconnect drops the target's connection and makes one attempt at a new one. A failure is an ordinary error, so
// that the module can sleep and try again.
type Reconnect struct {
	TimeoutMS int64 `json:"timeout_ms,omitempty"`
}

// HandOver runs a module that ModuleSpec.Uses names, under that module's own capabilities. Reply.Data is its result.
// The arguments cannot name controller paths.
type HandOver struct {
	Module string          `json:"module"`
	Args   json.RawMessage `json:"args"`
	// Bytes holds further arguments, for options that are binary.
	Bytes map[string][]byte `json:"bytes,omitempty"`
	// Limited lets the module have capabilities that the caller lacks. An operation that needs one of those ends it.
	Limited bool `json:"limited,omitempty"`
}
