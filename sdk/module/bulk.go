package module

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/playwarden/playwarden/abi"
)

// leastAttached is the size from which a call of its own costs less than base64 does.
const leastAttached = 4 << 10

// usualOpSize is enough bytes for most operations in JSON.
const usualOpSize = 128

var requestShape = shapeOf(reflect.TypeFor[abi.BulkRequest]())

// Held numbers the fields of a reply that have stayed in the engine. One that is zero is in the reply as usual.
type Held struct{ Data, Stdout, Stderr int }

// Hold lets the large fields of a queued operation's reply stay in the engine, and be empty in the reply. It is for
// data that goes into the result unread: see Result.SetHeld. Send fills in what it returns.
func (b *Batch) Hold(reply *abi.Reply) *Held {
	held := new(Held)
	if index := slices.Index(b.replies, reply); index >= 0 {
		if b.held == nil {
			b.held = map[int]*Held{}
		}
		b.held[index] = held
	}
	return held
}

// SetHeld has the engine replace a key's value by one of the fields in a Held, and returns r. It does nothing for zero,
// so first Set the key from the reply. A field can be used once.
func (r *Result) SetHeld(key string, held int, form abi.Form) *Result {
	if held == 0 {
		return r
	}
	known, _ := r.Get(abi.KeyHeld)
	values, ok := known.(*Object)
	if !ok {
		values = NewObject()
	}
	return r.Set(abi.KeyHeld, values.Set(key, NewObject().Set("held", held).Set("form", string(form))))
}

// exchange sends operations and returns their replies, with the large fields of both attached if the engine can.
func (c *Call) exchange(ops []abi.Op, held map[int]*Held) ([]abi.Reply, error) {
	request := abi.BulkRequest{Request: abi.Request{Ops: ops}, Bulk: c.attachments}
	var attached [][]byte
	for i, op := range ops {
		if c.attachments && op.Write != nil && len(op.Write.Data) >= leastAttached {
			attached = append(attached, op.Write.Data)
			request.Attached = append(request.Attached, abi.Attachment{Index: i, Field: abi.FieldData})
			ops[i].Write = new(*op.Write) // The caller still has the original.
			ops[i].Write.Data = nil
		}
		if c.attachments && held[i] != nil {
			request.Hold = append(request.Hold, i)
		}
	}
	encoded, err := requestShape.append(make([]byte, 0, usualOpSize*len(ops)), reflect.ValueOf(&request).Elem())
	if err != nil {
		return nil, fmt.Errorf("the request cannot be encoded: %w", err)
	}
	answer := c.send(encoded)
	for _, data := range attached {
		answer = c.send(data)
	}
	response, err := decodeResponse(answer, len(ops))
	if err == nil {
		err = c.collect(response, held)
	}
	if err != nil {
		return nil, fmt.Errorf("the engine's response cannot be read: %w", err)
	}
	return response.Replies, nil
}

// collect fetches a response's attachments into its replies, or notes that they are held.
func (c *Call) collect(response abi.BulkResponse, held map[int]*Held) error {
	for _, a := range response.Attached {
		if a.Index < 0 || a.Index >= len(response.Replies) || a.Held != 0 && held[a.Index] == nil {
			return errors.New("an attachment belongs to no reply")
		}
		switch {
		case a.Held == 0:
			data := c.send(nil)
			if field := response.Replies[a.Index].Bytes(a.Field); field != nil {
				*field = data
			}
		case a.Field == abi.FieldData:
			held[a.Index].Data = a.Held
		case a.Field == abi.FieldStdout:
			held[a.Index].Stdout = a.Held
		case a.Field == abi.FieldStderr:
			held[a.Index].Stderr = a.Held
		}
	}
	return nil
}
