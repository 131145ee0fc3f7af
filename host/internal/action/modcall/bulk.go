package modcall

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

const (
	// leastAttached is the size from which a call of its own costs less than base64 does.
	leastAttached = 4 << 10
	// maxBulk bounds the attachments of one request, and also all that is held for one call. No guest has more memory.
	maxBulk = 512 << 20
)

// bulk is the data that passes between a module and the engine beside the JSON.
type bulk struct {
	// request waits for the attachments that it still lists.
	request  abi.BulkRequest
	received int
	// replies holds the attachments that the module has yet to ask for.
	replies [][]byte
	// held is counted from 1.
	held      [][]byte
	heldBytes int
	work      heavyWork
}

// serve answers one use of the import call. An error ends the module's call.
func (s *callState) serve(ctx context.Context, message []byte) ([]byte, error) {
	answer, err := s.answer(ctx, message)
	s.ended = err
	return answer, err
}

func (s *callState) answer(ctx context.Context, message []byte) (answer []byte, err error) {
	b := &s.bulk
	switch {
	case len(b.request.Attached) > 0:
		err = b.attach(message)
	case len(message) == 0 && len(b.replies) > 0:
		answer, b.replies[0], b.replies = b.replies[0], nil, b.replies[1:]
		if len(answer) >= leastHeavy {
			err = b.work.begin(ctx)
		}
		return answer, err
	default:
		b.replies, b.received = nil, 0
		b.request, err = plugin.ReadBulkRequest(message)
	}
	if err != nil {
		return nil, s.overstep("sent a request that cannot be read: %v", err)
	}
	if len(b.request.Attached) > 0 {
		return nil, nil
	}
	if b.received >= leastHeavy {
		b.work.endSoon()
	} else {
		b.work.end()
	}
	request := b.request
	b.request = abi.BulkRequest{}
	s.simplifyForPlan(request.Ops)
	replies, err := s.perform(ctx, request.Ops)
	if err != nil {
		return nil, err
	}
	s.faults.noteLimits(request.Ops, replies)
	response := abi.BulkResponse{Response: abi.Response{Replies: replies}}
	if request.Bulk {
		response.Attached = b.detach(replies, request.Hold)
	}
	return json.Marshal(response)
}

// attach gives the waiting request the next of its attachments.
func (b *bulk) attach(data []byte) error {
	next, ops := b.request.Attached[0], b.request.Ops
	if next.Index < 0 || next.Index >= len(ops) || ops[next.Index].Write == nil || next.Field != abi.FieldData {
		return fmt.Errorf("the operation %d takes no attachment %q", next.Index, next.Field)
	}
	if b.received += len(data); b.received > maxBulk {
		return fmt.Errorf("its attachments are larger than %d MiB", maxBulk>>20)
	}
	ops[next.Index].Write.Data, b.request.Attached = data, b.request.Attached[1:]
	return nil
}

// detach takes the large fields out of replies, and lists them.
func (b *bulk) detach(replies []abi.Reply, hold []int) (attached []abi.Attachment) {
	slices.Sort(hold)
	for i := range replies {
		reply := &replies[i]
		if reply.Exit != nil {
			reply.Exit = new(*reply.Exit) // An observer may have kept the original.
		}
		for _, field := range []abi.Field{abi.FieldData, abi.FieldStdout, abi.FieldStderr} {
			data := reply.Bytes(field)
			if data == nil || len(*data) < leastAttached {
				continue
			}
			attachment := abi.Attachment{Index: i, Field: field}
			if _, wanted := slices.BinarySearch(hold, i); wanted && b.heldBytes+len(*data) <= maxBulk {
				b.held, b.heldBytes = append(b.held, *data), b.heldBytes+len(*data)
				attachment.Held = len(b.held)
			} else {
				b.replies = append(b.replies, *data)
			}
			attached, *data = append(attached, attachment), nil
		}
	}
	return attached
}

// fillIn gives a result the values that it has left to the engine. Each can be used once, which bounds their memory.
func (b *bulk) fillIn(result *value.Map) error {
	wanted, _ := result.Value(abi.KeyHeld).(*value.Map)
	result.Delete(abi.KeyHeld)
	for key, v := range wanted.Named() {
		fields, _ := v.(*value.Map)
		number, _ := value.Int(fields.Value("held"))
		if number < 1 || number > len(b.held) || b.held[number-1] == nil {
			return fmt.Errorf("its key %s names nothing that is held", key)
		}
		data := b.held[number-1]
		b.held[number-1] = nil
		// Nothing writes to a reply's bytes, and a copy would double the memory of a large output.
		text := unsafe.String(unsafe.SliceData(data), len(data))
		switch form := abi.Form(value.Str(fields.Value("form"))); form {
		case abi.FormText:
		case abi.FormTrimmed:
			text = strings.TrimRight(text, "\r\n")
		case abi.FormBase64:
			encoded := base64.StdEncoding.AppendEncode(nil, data)
			text = unsafe.String(unsafe.SliceData(encoded), len(encoded))
		default:
			return fmt.Errorf("its key %s has the unknown form %q", key, form)
		}
		result.Set(key, text)
	}
	return nil
}

// simplifyForPlan keeps bulk work on the target from a plan, whose files may exist only in its overlay. A search
// becomes a plain read, a page a whole listing, and each of the others an operation that the engine does not have.
func (s *callState) simplifyForPlan(ops []abi.Op) {
	if !slices.ContainsFunc(s.Observers, isPlanner) {
		return
	}
	for i, op := range ops {
		if op.Read != nil {
			op.Read.Search = nil
		}
		if op.Walk != nil {
			op.Walk.Page, op.Walk.After = 0, ""
		}
		joins := op.Stat != nil && op.Stat.Join != nil && !op.Stat.Join.HasHandles() || op.Write != nil && op.Write.Join != nil
		if joins || op.Preview != nil || op.ChangeTree != nil {
			ops[i] = abi.Op{Try: op.Try}
		}
	}
}
