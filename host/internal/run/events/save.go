package events

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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
	if op.Append {
		return writeFile(root, name, os.O_APPEND, op.Data)
	}
	draft := filepath.Join(filepath.Dir(name), ".saving-"+rand.Text())
	if err = writeFile(root, draft, os.O_EXCL|os.O_SYNC, op.Data); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft)
	}
	return err
}

func writeFile(root *os.Root, name string, flags int, data []byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
