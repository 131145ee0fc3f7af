// Package abi is the contract between Playwarden's engine and its Wasm plugins: names, the manifest, messages and
// records. docs/abi.md explains it for any language.
//
// The contract only grows. Both sides ignore fields, records and events that they don't know.
package abi

import "strconv"

// Version is the ABI that this package describes.
const Version = 1

// Kind says what a plugin is for.
type Kind string

// The kinds of plugin.
const (
	KindModule   Kind = "module"
	KindStrategy Kind = "strategy"
	KindCallback Kind = "callback"

	// These four are functions: see FunctionCall.
	KindFilter    Kind = "filter"
	KindTest      Kind = "test"
	KindLookup    Kind = "lookup"
	KindInventory Kind = "inventory"
)

// Entry returns the name of the kind's export, such as playwarden_module_v1. The export marks the file's kind and
// ABI version, and is the function that the engine calls:
//
//	entry(input_length: i32)
//
// The input waits to be read, like a reply.
func (k Kind) Entry() string { return "playwarden_" + string(k) + "_v" + strconv.Itoa(Version) }

// The functions that a guest may import besides WASI preview 1. All parameters and results are i32.
const (
	// ImportModule is the module name of these imports.
	ImportModule = "playwarden"
	// ImportRead is read(pointer, capacity) -> count. It moves up to capacity bytes of the waiting input or reply
	// into the guest. The rest goes on waiting.
	ImportRead = "read"
	// ImportCall is call(pointer, length) -> reply_length. It performs a Request, whose Response then waits to be read.
	ImportCall = "call"
	// ImportOutput is output(pointer, length). It appends to what the entry returns: a result, or a
	// strategy's records.
	ImportOutput = "output"
	// ImportPrint is print(stream, pointer, length), for callbacks. The stream is Stdout or Stderr.
	ImportPrint = "print"
	// ImportStepOrder is step_order(a, b) -> order, for strategies. The order is negative if step a comes before
	// step b, zero if they are the same, and positive otherwise.
	ImportStepOrder = "step_order"
)

// The streams that a callback prints to.
const (
	Stdout = 1
	Stderr = 2
)

// Status is how a step or a loop item ended on one host.
type Status string

// The statuses.
const (
	StatusOK          Status = "ok"
	StatusChanged     Status = "changed"
	StatusSkipped     Status = "skipped"
	StatusFailed      Status = "failed"
	StatusUnreachable Status = "unreachable"
)
