package events

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// serve performs a callback's request. An error ends the callback.
func (c *callback) serve(_ context.Context, data []byte) ([]byte, error) {
	request, err := plugin.ReadRequest(data)
	if err != nil {
		return nil, fmt.Errorf("its request is not valid: %w", err)
	}
	response := abi.Response{Replies: make([]abi.Reply, len(request.Ops))}
	stopped := false
	for i, op := range request.Ops {
		problem := &abi.Error{Code: abi.CodeSkipped, Message: "an earlier operation failed"}
		switch {
		case op != abi.Op{Try: op.Try, Save: op.Save} && op != abi.Op{Try: op.Try, HTTP: op.HTTP}:
			return nil, errors.New("it asked for an operation other than save and http, the only ones that a callback has")
		case stopped:
		case op.HTTP != nil:
			if problem, err = c.post(op.HTTP); err != nil {
				return nil, err
			}
		case op.Save == nil:
			problem = &abi.Error{Code: abi.CodeUnknown, Message: "this engine does not have the operation"}
		case !c.plugin.Allowed(abi.CapController):
			return nil, fmt.Errorf("it tried to save a file without the capability %q", abi.CapController)
		default:
			problem = asReply(c.save(op.Save))
		}
		response.Replies[i].Error, stopped = problem, stopped || problem != nil && !op.Try
	}
	return json.Marshal(response)
}

func asReply(err error) *abi.Error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrPermission):
		return &abi.Error{Code: abi.CodePermission, Message: err.Error()}
	}
	return &abi.Error{Code: abi.CodeFailed, Message: err.Error()}
}
