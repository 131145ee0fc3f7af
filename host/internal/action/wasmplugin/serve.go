package wasmplugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// maxReply bounds the data in all the replies to one request.
const maxReply = 64 << 20

var errTooLarge = &abi.Error{Code: abi.CodeTooLarge, Message: fmt.Sprintf("that is more than the %d MiB that one request may bring", maxReply>>20)}

// serve performs a request of a lookup or an inventory plugin. An error ends the plugin's call.
func (s *session) serve(ctx context.Context, data []byte) ([]byte, error) {
	request, err := plugin.ReadRequest(data)
	if err != nil {
		return nil, fmt.Errorf("its request is malformed: %w", err)
	}
	response := abi.Response{Replies: make([]abi.Reply, len(request.Ops))}
	room, failed := maxReply, false
	for i, op := range request.Ops {
		if failed {
			response.Replies[i].Error = &abi.Error{Code: abi.CodeSkipped, Message: "an earlier operation failed"}
			continue
		}
		reply, err := s.perform(ctx, op, room)
		switch {
		case s.refusal != nil:
			return nil, s.refusal
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			reply, failed = abi.Reply{Error: asReply(err)}, !op.Try
		}
		response.Replies[i], room = reply, room-len(reply.Data)
	}
	return json.Marshal(response)
}

// perform carries out one operation, whose data may take so many bytes.
func (s *session) perform(ctx context.Context, op abi.Op, room int) (abi.Reply, error) {
	op.Try = false
	switch op {
	case abi.Op{}:
		return abi.Reply{}, &abi.Error{Code: abi.CodeUnknown, Message: "this engine does not have that operation"}
	case abi.Op{Read: op.Read}:
		data, err := s.read(op.Read, room)
		return abi.Reply{Data: data}, err
	case abi.Op{HTTP: op.HTTP}:
		return s.http(ctx, op.HTTP, room)
	case abi.Op{Sleep: op.Sleep}:
		select {
		case <-time.After(time.Duration(min(max(op.Sleep.MS, 0), patience.Milliseconds())) * time.Millisecond):
		case <-ctx.Done():
		}
		return abi.Reply{}, nil
	}
	return abi.Reply{}, s.overstep("asked for another operation than read, http or sleep")
}

// overstep ends the plugin's call.
func (s *session) overstep(format string, args ...any) *diag.Error {
	problem := diag.Errorf(diag.Pos{}, "%s %s", s.title, fmt.Sprintf(format, args...))
	s.refusal = problem
	return problem
}

// lacks ends the call for a file or a host that no grant names, and says which grant would.
func (s *session) lacks(capability abi.Capability, verb, name string) error {
	problem := s.overstep("tried to %s %q, which it has not been granted", verb, name)
	s.refusal = problem.WithHint("its manifest does not ask for the capability %s", capability)
	if s.plugin.Allowed(capability) {
		s.refusal = problem.WithHint("if it should, add the grant %s:%s with `playwarden plugin add`", capability, name)
	}
	return s.refusal
}

func asReply(err error) *abi.Error {
	if known, ok := errors.AsType[*abi.Error](err); ok {
		return known
	}
	code := abi.CodeFailed
	switch network, isNetwork := errors.AsType[net.Error](err); {
	case errors.Is(err, fs.ErrNotExist):
		code = abi.CodeNotFound
	case errors.Is(err, fs.ErrPermission):
		code = abi.CodePermission
	case isNetwork && network.Timeout():
		code = abi.CodeTimeout
	}
	return &abi.Error{Code: code, Message: err.Error()}
}
