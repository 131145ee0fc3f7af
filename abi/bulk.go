package abi

import "slices"

// Bulk data need not travel as base64 inside JSON, if ModuleCall.Attachments is set. The bytes fields of operations
// and replies can be attached instead, each in a call of its own:
//
//	call(BulkRequest)   -> nothing, if it lists attachments
//	call(attachment)    -> for the last one, the BulkResponse
//	call(nothing)       -> the next of the response's attachments that is not held

// BulkRequest is a Request whose response may have attachments.
type BulkRequest struct {
	Request
	// Bulk must be true, or the response has all its data inside it.
	Bulk bool `json:"bulk,omitempty"`
	// Attached lists what the next calls carry. Only FieldData of a Write can be attached.
	Attached []Attachment `json:"attached,omitempty"`
	// Hold lists the operations whose replies' attachments stay in the engine, for KeyHeld.
	Hold []int `json:"hold,omitempty"`
}

// BulkResponse is a Response that lists the fields which it has left out. The engine leaves out only large ones.
type BulkResponse struct {
	Response
	Attached []Attachment `json:"attached,omitempty"`
}

// Attachment names a field of the operation or the reply with an index.
type Attachment struct {
	Index int   `json:"index"`
	Field Field `json:"field"`
	// Held, if set, is the number under which the engine keeps the bytes until the module's call ends.
	Held int `json:"held,omitempty"`
}

// Field is a field that holds bytes.
type Field string

// The fields that can be attached.
const (
	FieldData   Field = "data"
	FieldStdout Field = "stdout"
	FieldStderr Field = "stderr"
)

// Bytes returns a field of the reply, or nil if it has no such field.
func (r *Reply) Bytes(field Field) *[]byte {
	switch {
	case field == FieldData:
		return &r.Data
	case field == FieldStdout && r.Exit != nil:
		return &r.Exit.Stdout
	case field == FieldStderr && r.Exit != nil:
		return &r.Exit.Stderr
	}
	return nil
}

// KeyHeld is a key of a result. It maps other keys of the result to a HeldValue each, which the engine fills in.
const KeyHeld = "playwarden_held"

// HeldValue is a string that the engine makes of bytes that it holds.
type HeldValue struct {
	Held int  `json:"held"`
	Form Form `json:"form"`
}

// Form says how held bytes become a string.
type Form string

// The forms.
const (
	FormText Form = "text"
	// FormTrimmed is text without the line ends at its end.
	FormTrimmed Form = "trimmed"
	FormBase64  Form = "base64"
)

// Content is parts, one after the other. It lets a module join and edit files that never leave the target.
// Where the engine cannot use one, as in a plan, the operation fails with CodeUnknown.
type Content struct {
	Parts []Part `json:"parts"`
}

// Part is Text, or else the target's file From, or else the content of a Handle.
type Part struct {
	Text string `json:"text,omitempty"`
	From string `json:"from,omitempty"`
	// Edit changes what is taken from From. Reply.Count of a Write adds up the replacements.
	Edit *Edit `json:"edit,omitempty"`
	// Handle is only for a Stat, without any From. That needs CapController, works in a plan too, and gives the whole a
	// File.Handle.
	Handle int `json:"handle,omitempty"`
	// EndLine adds a line feed, unless the part ends with one.
	EndLine bool `json:"end_line,omitempty"`
}

// HasHandles reports whether the content is put together on the controller. It may be nil.
func (c *Content) HasHandles() bool {
	return c != nil && slices.ContainsFunc(c.Parts, func(part Part) bool { return part.Handle != 0 })
}
