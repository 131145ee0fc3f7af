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
	// Content opens the content of the handle at an index of Ops. It is asked in rising order.
	Content func(index int) (io.ReadCloser, error) `json:"-"`
	// Watch, if set, is given the output of each Exec that is Live.
	Watch Watcher `json:"-"`
}

// call is one batch while it runs.
type call struct {
	Machine
	Batch
	ctx      context.Context
	accounts accounts
	// wire, if set, joins a program to the stream that it is attached to.
	wire func(*exec.Cmd)
}

// Run carries out a batch in order, and returns a reply for each operation.
func (m Machine) Run(ctx context.Context, batch Batch) []abi.Reply {
	c := &call{Machine: m, Batch: batch, ctx: ctx}
	m.Ledger.begin(batch.Run)
	replies := make([]abi.Reply, len(batch.Ops))
	if change := m.Startup.Check(batch.Origin); change != "" && len(replies) > 0 {
		Skip(replies)
		replies[0].Error = failure(CodeStale, "%s", change)
		return replies
	}
	for i, op := range batch.Ops {
		err := ctx.Err()
		if err == nil {
			err = c.runWithin(i, withRawNames(op), &replies[i])
			EscapeNames(&replies[i])
		}
		if err != nil {
			replies[i].Error = Describe(err)
			if !op.Try {
				Skip(replies[i+1:])
				break
			}
		}
	}
	return replies
}

// Skip fills in the replies of operations that follow a failed one.
func Skip(replies []abi.Reply) {
	for i := range replies {
		replies[i].Error = failure(abi.CodeSkipped, "not run, because an earlier operation failed")
	}
}

func (c *call) run(index int, op abi.Op, reply *abi.Reply) (err error) {
	switch {
	case op.Stat != nil:
		reply.File, err = c.stat(*op.Stat)
	case op.Read != nil:
		reply.Data, err = c.read(op.Read)
	case op.Walk != nil:
		reply.Files, err = c.walk(op.Walk)
	case op.Glob != nil:
		reply.Paths, err = glob(c.Dir, op.Glob.Pattern)
	case op.Expand != nil:
		reply.Path = c.expand(op.Expand.Text, c.environment(nil))
	case op.Which != nil:
		reply.Paths = c.which(op.Which.Names)
	case op.IDs != nil:
		reply.Owner = c.ids(op.IDs)
	case op.System != nil:
		reply.System, err = c.system(op.System)
	case op.Space != nil:
		reply.Space, err = spaceWithin(c.abs(op.Space.Path), time.Duration(op.Space.TimeoutMS)*time.Millisecond)
	case op.HTTP != nil:
		err = c.http(index, op.HTTP, reply)
	case op.Connect != nil:
		if op.Connect.Port == 0 {
			reply.Paths, err = c.lookUp(op.Connect.Host)
		} else {
			reply.Data, err = c.connect(op.Connect)
		}
	case op.Ping != nil:
	default:
		err = c.alter(index, op, reply)
	}
	return err
}

// alter runs the operations that change the machine, and so may change its users.
func (c *call) alter(index int, op abi.Op, reply *abi.Reply) (err error) {
	switch {
	case op.Write != nil:
		err = c.write(index, op.Write, reply)
	case op.Mkdir != nil:
		reply.Paths, err = c.mkdir(op.Mkdir)
		c.Ledger.noteMade(reply.Paths)
	case op.Temp != nil:
		reply.Path, err = c.temp(op.Temp)
	case op.Link != nil:
		err = c.link(op.Link)
	case op.Change != nil:
		err = change(c.abs(op.Change.Path), op.Change.Follow, op.Change.Attrs)
	case op.Rename != nil:
		err = rename(c.abs(op.Rename.From), c.abs(op.Rename.To))
	case op.Remove != nil:
		err = remove(c.abs(op.Remove.Path), op.Remove.Recursive)
	case op.Exec != nil:
		err = c.exec(op.Exec, reply)
	default:
		err = failure(abi.CodeUnknown, "the target has no such operation")
	}
	c.accounts = accounts{}
	return err
}

// Handle returns the handle whose content an operation sends to the target, or 0.
func Handle(op abi.Op) int {
	switch {
	case op.Write != nil:
		return op.Write.Handle
	case op.HTTP != nil:
		return op.HTTP.Handle
	}
	return 0
}

func (c *call) abs(path string) string { return under(c.Dir, path) }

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
