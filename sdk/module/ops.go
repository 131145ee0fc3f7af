package module

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// readChunk is how much of a large file one reply carries.
const readChunk = 4 << 20

// Stat describes a path, following links. A missing path is no error: its type is abi.Absent.
func (c *Call) Stat(path string) (*abi.File, error) {
	reply, err := c.Do(abi.Op{Stat: &abi.Stat{Path: path, Follow: true}})
	return reply.File, err
}

// maxFile is the largest file that leaves a plugin the memory to work on it.
const maxFile = 128 << 20

// ReadFile returns a file's content, up to 128 MiB. To move content without looking at it, use abi.Write's Handle or From.
func (c *Call) ReadFile(path string) ([]byte, error) {
	reply, err := c.Do(abi.Op{Read: &abi.Read{Path: path}})
	if !Is(err, abi.CodeTooLarge) {
		return reply.Data, err
	}
	file, err := c.Stat(path)
	if err != nil {
		return nil, err
	}
	var data []byte
	if file.Size <= maxFile {
		data = make([]byte, 0, file.Size)
	}
	for file.Size <= maxFile && len(data) <= maxFile {
		reply, err := c.Do(abi.Op{Read: &abi.Read{Path: path, Offset: int64(len(data)), Length: readChunk}})
		if err != nil || len(reply.Data) == 0 {
			return data, err
		}
		data = append(data, reply.Data...)
	}
	return nil, &abi.Error{Code: abi.CodeTooLarge, Message: path + " is larger than 128 MiB, the most that a module reads whole"}
}

// WriteFile replaces or creates a file atomically. An old file's owner and mode are kept, unless attrs set them.
func (c *Call) WriteFile(path string, data []byte, attrs abi.Attrs) error {
	_, err := c.Do(abi.Op{Write: &abi.Write{Path: path, Data: data, Attrs: attrs}})
	return err
}

// Remove deletes a file, a link or an empty folder. One that is missing is no error.
func (c *Call) Remove(path string) error {
	_, err := c.Do(abi.Op{Remove: &abi.Remove{Path: path}})
	return err
}

// Which returns the path of a program on the target, or "" if there is none.
func (c *Call) Which(name string) (string, error) {
	reply, err := c.Do(abi.Op{Which: &abi.Which{Names: []string{name}}})
	if err != nil || len(reply.Paths) == 0 {
		return "", err
	}
	return reply.Paths[0], nil
}

// Run runs a program without a shell. An exit code other than zero is no error.
func (c *Call) Run(argv ...string) (*abi.Exit, error) {
	reply, err := c.Do(abi.Op{Exec: &abi.Exec{Argv: argv}})
	return reply.Exit, err
}

// HTTP makes a request from the target, and returns the response and its body. A status such as 404 is no error.
func (c *Call) HTTP(request abi.HTTP) (*abi.HTTPResponse, []byte, error) {
	reply, err := c.Do(abi.Op{HTTP: &request})
	return reply.HTTP, reply.Data, err
}

// Sleep waits without spending the module's compute time, as time.Sleep would.
func (c *Call) Sleep(d time.Duration) error {
	_, err := c.Do(abi.Op{Sleep: &abi.Sleep{MS: d.Milliseconds()}})
	return err
}

// HandOver runs another module, which the manifest must name under uses, and returns its result. That module's
// failure is no error: the result has the key failed, and fails the task if it is returned.
func (c *Call) HandOver(name string, args any) (*Result, error) {
	return c.handOver(abi.HandOver{Module: name}, args)
}

func (c *Call) handOver(op abi.HandOver, args any) (_ *Result, err error) {
	op.Args, err = json.Marshal(args)
	if err != nil {
		return nil, fmt.Errorf("the arguments for %s cannot be encoded: %w", op.Module, err)
	}
	reply, err := c.Do(abi.Op{HandOver: &op})
	if err != nil {
		return nil, err
	}
	return parseResult(reply.Data)
}
