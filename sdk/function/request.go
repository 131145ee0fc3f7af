package function

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/guest"
)

// Only a lookup or an inventory plugin may use these. An operation outside its grants ends its call.

// ReadFile returns a file of the controller's. The error for a missing one has abi.CodeNotFound.
func (c *Call) ReadFile(path string) ([]byte, error) {
	reply, err := perform(abi.Op{Read: &abi.Read{Path: path}})
	return reply.Data, err
}

// HTTP makes a request from the controller, and returns the response and its body. A status such as 404 is no error.
func (c *Call) HTTP(request abi.HTTP) (*abi.HTTPResponse, []byte, error) {
	reply, err := perform(abi.Op{HTTP: &request})
	return reply.HTTP, reply.Data, err
}

// Sleep waits without spending the plugin's compute time.
func (c *Call) Sleep(d time.Duration) error {
	_, err := perform(abi.Op{Sleep: &abi.Sleep{MS: d.Milliseconds()}})
	return err
}

// Is reports whether err comes from an operation that failed with this code.
func Is(err error, code abi.Code) bool {
	failed, ok := errors.AsType[*abi.Error](err)
	return ok && failed.Code == code
}

func perform(op abi.Op) (abi.Reply, error) {
	request, err := json.Marshal(abi.Request{Ops: []abi.Op{op}})
	if err != nil {
		return abi.Reply{}, fmt.Errorf("the request cannot be encoded: %w", err)
	}
	var response struct{ Replies [1]abi.Reply }
	if err := json.Unmarshal(guest.Call(request), &response); err != nil {
		return abi.Reply{}, fmt.Errorf("the engine's response cannot be read: %w", err)
	}
	reply := response.Replies[0]
	if reply.Error != nil {
		return reply, reply.Error
	}
	return reply, nil
}
