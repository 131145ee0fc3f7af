package module

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/playwarden/playwarden/abi"
)

// transport carries an encoded request to the engine, and returns the response.
type transport func(request []byte) []byte

// Call is one run of a module on one target.
type Call struct {
	// Check asks the module to predict its changes without making them.
	Check bool
	// Diff asks it to describe its changes in Result.Diffs.
	Diff bool
	// Verbosity is the number of -v flags.
	Verbosity int
	// RawOnTerminal says that an abi.Raw gets a terminal on this target, as it does over SSH.
	RawOnTerminal bool
	// Job is set for an async task if the manifest says that the module detaches. Pass it on in an abi.Exec.
	Job *abi.Job

	facts map[string]json.RawMessage
	send  transport
	// attachments says that the engine takes them.
	attachments bool
}

// Fact decodes one of the facts that the manifest names into the pointer v. It reports whether the fact is known
// and fits.
func (c *Call) Fact(name string, v any) bool {
	raw, known := c.facts[name]
	return known && json.Unmarshal(raw, v) == nil
}

// Do performs one operation. Its error is an *abi.Error, and the reply is valid beside it.
func (c *Call) Do(op abi.Op) (abi.Reply, error) {
	op.Try = false
	batch := c.Batch()
	reply := batch.Add(op)
	err := batch.Send()
	return *reply, err
}

// Batch gathers operations, so that they share one round trip to the target.
type Batch struct {
	call    *Call
	ops     []abi.Op
	replies []*abi.Reply
	// held is keyed by the indexes of ops.
	held map[int]*Held
}

// Batch returns an empty batch.
func (c *Call) Batch() *Batch { return &Batch{call: c} }

// Add queues an operation. Send fills in the reply.
func (b *Batch) Add(op abi.Op) *abi.Reply {
	reply := new(abi.Reply)
	b.ops, b.replies = append(b.ops, op), append(b.replies, reply)
	return reply
}

// Try queues an operation whose failure neither stops the batch nor makes Send fail. Look at its reply's Error.
func (b *Batch) Try(op abi.Op) *abi.Reply {
	op.Try = true
	return b.Add(op)
}

// Len returns the number of operations that wait to be sent.
func (b *Batch) Len() int { return len(b.ops) }

// Send performs the queued operations in order, and leaves the batch empty for more. It stops at the first that
// fails and returns its *abi.Error. An empty batch costs nothing.
func (b *Batch) Send() error {
	ops, replies, held := b.ops, b.replies, b.held
	b.ops, b.replies, b.held = nil, nil, nil
	if len(ops) == 0 {
		return nil
	}
	answers, err := b.call.exchange(ops, held)
	if err != nil {
		return err
	}
	if len(answers) != len(ops) {
		return fmt.Errorf("the engine answered %d of %d operations", len(answers), len(ops))
	}
	var first error
	for i, reply := range answers {
		*replies[i] = reply
		if first == nil && reply.Error != nil && !ops[i].Try {
			first = reply.Error
		}
	}
	return first
}

// Is reports whether err comes from an operation that failed with this code.
func Is(err error, code abi.Code) bool {
	failed, ok := errors.AsType[*abi.Error](err)
	return ok && failed != nil && failed.Code == code
}
