package modcall

import (
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// progress observes what a call has done so far, for when it is stopped before it can say so itself.
type progress struct {
	changed bool
	// temporary holds the files and folders that it made for its own use. Writing there changes nothing.
	temporary []string
	// leftRunning names a program that is never killed, and whose end the call did not see.
	leftRunning string
}

func (p *progress) Observe(ctx context.Context, batch Batch, next Next) ([]abi.Reply, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	replies, err := next(ctx, batch.Ops)
	onlyLooks := batch.Call.Check || batch.Call.Plugin.Spec.Module.OnlyLooks
	for i, op := range batch.Ops {
		var changed bool
		if replies == nil {
			changed = p.noteCutOff(op, i == len(batch.Ops)-1)
		} else {
			changed = p.noteReply(op, replies[i])
		}
		p.changed = p.changed || changed && !onlyLooks
	}
	return replies, err
}

// noteCutOff takes an operation that got no reply, and reports whether it counts as a change. The batch's last write
// is the likeliest to have been cut off, and then left the old file whole. A command that was stopped is no change,
// as in Ansible.
func (p *progress) noteCutOff(op abi.Op, last bool) bool {
	if op.Exec != nil && op.Exec.NeverKill && len(op.Exec.Argv) > 0 {
		p.leftRunning = path.Base(op.Exec.Argv[0])
		return true
	}
	return (!last || op.ChangeTree != nil) && p.writes(op)
}

// noteReply reports whether an operation has changed something. A program that ran counts, since nothing tells what
// it did.
func (p *progress) noteReply(op abi.Op, reply abi.Reply) bool {
	if reply.Error != nil {
		ran := reply.Error.Code == abi.CodeTimeout || reply.Error.Code == abi.CodeTooLarge
		return ran && (op.Exec != nil || op.Raw != nil) || op.ChangeTree != nil && reply.Count > 0
	}
	if op.Temp != nil || op.HTTP != nil && reply.Path != "" {
		p.temporary = append(p.temporary, reply.Path)
	}
	switch {
	case op.Mkdir != nil && len(reply.Paths) == 0, reply.Exit != nil && reply.Exit.Guard != "":
		return false
	case op.ChangeTree != nil:
		return reply.Count > 0 && p.writes(op)
	case op.HTTP != nil:
		return !slices.Contains([]string{"", http.MethodGet, http.MethodHead}, op.HTTP.Method)
	case op.Fetch != nil:
		return !op.Fetch.Peek
	}
	return ops.Inspect(op).Effect == ops.MayChange || p.writes(op)
}

func (p *progress) writes(op abi.Op) bool {
	info := ops.Inspect(op)
	return info.Effect == ops.Writes && slices.ContainsFunc(info.Paths, func(used ops.Path) bool {
		return used.Access == ops.Written && !p.isTemporary(used.Name)
	})
}

func (p *progress) isTemporary(name string) bool {
	return slices.ContainsFunc(p.temporary, func(own string) bool { return strings.HasPrefix(path.Clean(name)+"/", path.Clean(own)+"/") })
}

// stopped returns what is known of a call that err has ended.
func (p *progress) stopped(err error) (*value.Map, error) {
	if p.leftRunning != "" {
		err = LeftRunning(err, p.leftRunning)
	}
	_, unreachable := errors.AsType[*conn.UnreachableError](err)
	if !p.changed || unreachable {
		return nil, err
	}
	return value.MapOf("changed", true), err
}

// LeftRunningError is the end of a call whose program is never killed. It wraps the reason for the end.
type LeftRunningError struct {
	Err     error
	Program string
}

// Note is what the operator must be told besides the reason.
func (e *LeftRunningError) Note() string {
	return e.Program + " is never killed, and was left running on the target"
}

func (e *LeftRunningError) Error() string { return e.Err.Error() + "; " + e.Note() }
func (e *LeftRunningError) Unwrap() error { return e.Err }

// LeftRunning adds to the error that cut a program off that the program runs on, if it can have started.
func LeftRunning(err error, program string) error {
	lost, unreachable := errors.AsType[*conn.UnreachableError](err)
	switch {
	case unreachable && lost.Unknown:
		return &conn.UnreachableError{Err: &LeftRunningError{lost.Err, program}, Unknown: true}
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return &LeftRunningError{err, program}
	}
	return err
}
