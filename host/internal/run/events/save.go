package events

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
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
		case op != abi.Op{Try: op.Try, Save: op.Save}:
			return nil, errors.New("it asked for an operation other than save, the only one that a callback has")
		case stopped:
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

func (c *callback) save(op *abi.Save) error {
	dir, name := c.writable[op.Option], op.Name
	switch {
	case dir == "":
		return fmt.Errorf("the settings give no path to write to for the option %q: %w", op.Option, fs.ErrPermission)
	case name == "":
		dir, name = filepath.Split(dir)
	case !filepath.IsLocal(name) || filepath.Clean(name) == ".":
		return fmt.Errorf("%q is not under the path of the option %q: %w", name, op.Option, fs.ErrPermission)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if op.Pickup {
		c.pickups.add(filepath.Join(dir, name))
	}
	write := func(file *os.File) error {
		_, err := file.Write(op.Data)
		return err
	}
	if !op.Append {
		return atomicfile.Replace(root, name, 0o600, write)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
