package abi

import "encoding/json"

// CapConnection lets an inventory plugin set any variable that starts with ansible_. Some of those run programs on the
// controller, so without it only a host's address, port and user may be set.
const CapConnection Capability = "connection"

// FunctionCall is the input of a filter, a test, a lookup or an inventory plugin, as JSON.
type FunctionCall struct {
	// Plugin is the name in the manifest, since one file may hold many plugins.
	Plugin string `json:"plugin"`
	// Value is what a filter or a test is applied to, and Terms is the list of a lookup's terms.
	Value json.RawMessage `json:"value,omitempty"`
	Terms json.RawMessage `json:"terms,omitempty"`
	// Args holds the validated options. One that has no value and no default is absent.
	Args json.RawMessage `json:"args"`
}

// FunctionResult is the output of those four kinds, as JSON.
type FunctionResult struct {
	// Value is anything for a filter, true or false for a test, a list for a lookup, and for an inventory plugin
	// {"hosts": [{name, groups, vars}], "groups": [{name, children, vars}]}.
	Value json.RawMessage `json:"value,omitempty"`
	// Error, if it is there, fails the call.
	Error *string `json:"error,omitempty"`
	// Secret keeps each string and number in a filter's or a lookup's Value out of all output.
	Secret   bool     `json:"secret,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A value that JSON has no form for travels as an object whose only key is one of these.
const (
	// TagDate holds 2024-02-29, and TagDateTime 2024-02-29T12:00:00, perhaps with a fraction and an offset.
	TagDate     = "!date"
	TagDateTime = "!datetime"
	// TagDuration holds a whole number of microseconds.
	TagDuration = "!timedelta"
	// TagFloat holds nan, inf or -inf.
	TagFloat = "!float"
	// TagBytes holds bytes in base64, and so does TagText for a string that is not UTF-8.
	TagBytes = "!bytes"
	TagText  = "!text"
	// TagPairs holds a list of [key, value], for a dictionary that has other keys than strings, or looks like a tag.
	TagPairs = "!pairs"
)
