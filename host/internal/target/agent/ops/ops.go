// Package ops carries out the ABI's target operations on the machine that it runs on. The agent serves them to the
// engine, and a local connection calls them directly.
package ops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/forkserver"
	"github.com/playwarden/playwarden/host/internal/target/agent/startup"
)

// Limits on one operation's reply. Past one, the operation fails with abi.CodeTooLarge.
const (
	// MaxData bounds a Read, and each of a program's two outputs, in bytes.
	MaxData = 64 << 20
	// MaxEntries bounds a Walk and a Glob.
	MaxEntries = 400_000
)

// CodeStale answers the first operation of a batch that Batch.Origin kept from running. The message is a startup.Change.
const CodeStale abi.Code = "stale"

// Machine is where operations run. It is safe for concurrent use.
type Machine struct {
	// Scratch returns a private folder in which programs can be run.
	Scratch func() (string, error)
	// Supervisor is a command that calls Supervise. Without one, jobs are refused.
	Supervisor []string
	// Startup, if set, watches the files that this process was started with.
	Startup *startup.Watch
	// Ledger, if set, lets the next run remove the temporary files of this one.
	Ledger *Ledger
	// Pythons, if set, keeps interpreters warm for Batch.Python.
	Pythons *forkserver.Pool
}

// Batch is a list of operations, with what they share.
type Batch struct {
	Ops []abi.Op `json:"ops,omitempty"`
	// Env is laid over the process's environment.
	Env map[string]string `json:"env,omitempty"`
	// Dir is what relative paths start from. It defaults to the process's working folder, which never changes.
	Dir string `json:"dir,omitempty"`
	// Origin, if set, has the batch refused with CodeStale if a process that was started that way now would differ.
	Origin *startup.Origin `json:"origin,omitempty"`
	// Run is a word that tells the engine's run from others.
	Run string `json:"run,omitempty"`
	// Scopes must each cover an operation, or it fails with CodeOutside.
	Scopes []Scope `json:"scopes,omitempty"`
	// Python, if set, is what the batch's Exec runs, in place of its Stdin. That must start an interpreter.
	Python *forkserver.Call `json:"python,omitempty"`
	// Ahead, if set, says that the last of Ops are asked for later tasks.
	Ahead *Ahead `json:"ahead,omitempty"`
	// Content opens the content of the handle at an index of Ops. It is asked in rising order.
	Content func(index int) (io.ReadCloser, error) `json:"-"`
	// Watch, if set, is given the output of each Exec that is Live.
	Watch Watcher `json:"-"`
}

// batchRun is one batch while it runs.
type batchRun struct {
	Machine
	Batch
	ctx      context.Context
	accounts accounts
	// overtime is how much longer it has worked on texts than their sizes account for.
	overtime time.Duration
	// wire, if set, joins a program to the stream that it is attached to.
	wire func(*exec.Cmd)
}

// Run carries out a batch in order, and returns a reply for each operation.
func (m Machine) Run(ctx context.Context, batch Batch) []abi.Reply {
	if batch.Ahead != nil {
		return m.runWithAhead(ctx, batch)
	}
	c := &batchRun{Machine: m, Batch: batch, ctx: ctx}
	m.Ledger.begin(batch.Run)
	change := m.Startup.Check(batch.Origin)
	replies, _ := InOrder(batch.Ops, func(index int) ([]abi.Reply, error) { // Each failure is a reply.
		if change != "" {
			return []abi.Reply{{Error: failure(CodeStale, "%s", change)}}, nil
		}
		return []abi.Reply{c.answer(index)}, nil
	})
	return replies
}

// answer carries out the operation at an index.
func (c *batchRun) answer(index int) (reply abi.Reply) {
	err := c.ctx.Err()
	if err == nil {
		err = c.runWithin(index, c.Ops[index], &reply)
		EscapeNames(&reply)
	}
	if err != nil {
		reply.Error = Describe(err)
	}
	return reply
}

// Handle returns the handle whose content an operation sends to the target, or 0.
func Handle(op abi.Op) int { return Inspect(op).Handle }

func (c *batchRun) abs(path string) string { return under(c.Dir, path) }

// under puts a relative path under dir. It cleans nothing, since ".." after a link is not the link's folder.
func under(dir, path string) string {
	if dir == "" || path == "" || path[0] == '/' {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + path
}

func failure(code abi.Code, format string, args ...any) *abi.Error {
	return &abi.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Describe returns err as a reply holds it.
func Describe(err error) *abi.Error {
	if known, ok := errors.AsType[*abi.Error](err); ok {
		return known
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	described := &abi.Error{Code: abi.CodeFailed, Errno: int(errno), Message: err.Error()}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		described.Code = abi.CodeNotFound
	case errno == syscall.EEXIST:
		described.Code = abi.CodeExists
	case errors.Is(err, fs.ErrPermission):
		described.Code = abi.CodePermission
	}
	return described
}

// pathError names the path that a system call failed on. It returns nil for nil.
func pathError(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return &fs.PathError{Op: verb, Path: path, Err: err}
}

// missing reports whether err says that nothing is at a path.
func missing(err error) bool {
	return errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR)
}
