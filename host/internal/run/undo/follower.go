package undo

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// follower follows one task on one host.
type follower struct {
	task.Unobserved
	log     *Log
	request *task.Request

	// mu guards the rest, since an async module may outlive its task.
	mu sync.Mutex
	// host is where the running item works, and module what it runs. secret says that it must show no content.
	host, module string
	secret       bool
	// harmless says that the item promises to change nothing.
	harmless bool
	// outside has the number of the record that lists the task, by the host that it works on.
	outside map[string]int
	// own has the temporary paths that the task's modules have made. Writing there changes nothing.
	own []string
	// open has the steps that end with the item.
	open []*change
}

// Start implements task.Observer.
func (f *follower) Start(invocation *task.Invocation) (*value.Map, error) {
	f.mu.Lock()
	source, flags, traits := f.request.Task, invocation.Flags, invocation.Action.Traits()
	f.host, f.module = f.request.Host.Name, invocation.Action.Name()
	if invocation.Delegate != nil {
		f.host = invocation.Delegate.Host.Name
	}
	f.secret = flags.NoLog || source.Get(playbook.Diff) != nil && !flags.Diff
	f.harmless = flags.Check || traits.OnlyLooks
	f.mu.Unlock()
	if actions.RunsPython(invocation.Action, invocation.Args) {
		f.noteOutside()
	}
	return nil, nil
}

// noteOutside comes before something that the log does not cover, so that it is listed even if the run is killed.
func (f *follower) noteOutside() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.harmless || f.outside[f.host] != 0 {
		return
	}
	if f.outside == nil {
		f.outside = map[string]int{}
	}
	f.outside[f.host] = f.log.number()
	f.log.note(record{Outside: &outside{
		Number: f.outside[f.host], Host: f.host, Task: f.log.Secrets.Redact(f.request.Title), Module: fqcn.Short(f.module),
	}})
}

// EndItem implements task.Observer.
func (f *follower) EndItem(ctx context.Context, _ *task.Outcome) { f.closeSteps(ctx) }

// End implements task.Observer.
func (f *follower) End(ctx context.Context, result *task.Result) {
	f.closeSteps(ctx)
	outcome := result.Outcome
	unsure := outcome.Unreachable || outcome.HasFailed() && !task.NeverChanges(f.request.Task)
	if outcome.Changed() || unsure {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, number := range f.outside {
		f.log.note(record{Harmless: number})
	}
}

func (f *follower) closeSteps(ctx context.Context) {
	f.mu.Lock()
	open := f.open
	f.open = nil
	f.own = slices.DeleteFunc(f.own, func(path string) bool {
		return slices.ContainsFunc(open, func(c *change) bool { return c.temporary == path })
	})
	f.mu.Unlock()
	for _, c := range open {
		if c.step.Number != 0 {
			c.finish(ctx, nil)
		}
	}
}

func (f *follower) isOwn(path string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.ContainsFunc(f.own, func(own string) bool { return strings.HasPrefix(path+"/", own+"/") }) && !strings.Contains(path, "/../")
}

// Observe implements modcall.Observer.
func (f *follower) Observe(ctx context.Context, batch modcall.Batch, next modcall.Next) ([]abi.Reply, error) {
	return ops.InOrder(batch.Ops, func(first int) ([]abi.Reply, error) {
		part := f.nextPart(batch.Ops[first:])
		if slices.ContainsFunc(part, isOutside) {
			f.noteOutside()
		}
		last := part[len(part)-1]
		switch {
		case changesTree(last):
			return []abi.Reply{{Error: &abi.Error{Code: abi.CodeUnknown, Message: "an undo log needs each file changed by itself"}}}, nil
		case len(part) == 1 && (last.Temp != nil && !last.Temp.Scratch || last.HTTP != nil && last.HTTP.Beside != ""):
			return f.makeTemporary(ctx, batch, last, next)
		case slices.ContainsFunc(part, f.writes):
			return f.write(ctx, batch, part, next)
		}
		replies, err := next(ctx, part)
		f.noteOwn(part, replies)
		return replies, err
	})
}

func changesTree(op abi.Op) bool { return op.ChangeTree != nil && !op.ChangeTree.Check }

// isOutside reports whether an operation may change what the log does not cover.
func isOutside(op abi.Op) bool {
	switch {
	case op.Exec != nil:
		return !op.Exec.Looks && len(op.Exec.Writes) == 0
	case op.HTTP != nil:
		return !slices.Contains([]string{"", http.MethodGet, http.MethodHead}, op.HTTP.Method)
	case op.Fetch != nil:
		return !op.Fetch.Peek
	}
	return ops.Inspect(op).Effect == ops.MayChange
}

// written returns the paths that an operation changes, if it names them all.
func written(op abi.Op) (paths []ops.Path) {
	info := ops.Inspect(op)
	if info.Effect != ops.Writes && (op.Exec == nil || len(op.Exec.Writes) == 0) {
		return nil
	}
	for _, path := range info.Paths {
		if path.Access == ops.Written {
			paths = append(paths, path)
		}
	}
	if op.Link != nil { // What a hard link leads to stays as it is.
		return paths[:1]
	}
	return paths
}

func (f *follower) writes(op abi.Op) bool {
	return slices.ContainsFunc(written(op), func(path ops.Path) bool { return !f.isOwn(path.Name) })
}

// nextPart returns as many operations as can share a step. One look must tell where all their paths lead, so none may
// follow an operation that can change that.
func (f *follower) nextPart(list []abi.Op) []abi.Op {
	// replacedNames has the last parts of paths that may stop being links.
	replacedNames := map[string]bool{}
	writing, barred := false, false
	for i, op := range list {
		alone := op.Temp != nil && !op.Temp.Scratch || changesTree(op)
		if alone {
			return list[:max(i, 1)]
		}
		writes := f.writes(op)
		if writes && barred || writing && isOutside(op) {
			return list[:i]
		}
		for _, path := range written(op) {
			names := strings.Split(path.Name, "/")
			passed := names[:len(names)-1]
			if path.Follow {
				passed = names
			}
			if slices.ContainsFunc(passed, func(name string) bool { return replacedNames[name] }) {
				return list[:i]
			}
			if op.Write != nil || op.Remove != nil {
				replacedNames[lastName(path.Name)] = true
			}
		}
		if writes && op.Rename != nil && writing { // What it moves must be as the look saw it.
			return list[:i]
		}
		writing = writing || writes
		barred = barred || op.Link != nil || op.Rename != nil || op.Exec != nil || op.Raw != nil
	}
	return list
}

func lastName(path string) string {
	path = strings.TrimRight(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}

func (f *follower) noteOwn(list []abi.Op, replies []abi.Reply) {
	for i, reply := range replies {
		if reply.Error == nil && reply.Path != "" && (list[i].Temp != nil || list[i].HTTP != nil) {
			f.mu.Lock()
			f.own = append(f.own, reply.Path)
			f.mu.Unlock()
		}
	}
}

// write records a step, has its operations carried out, and records what they left.
func (f *follower) write(ctx context.Context, batch modcall.Batch, part []abi.Op, next modcall.Next) ([]abi.Reply, error) {
	c := f.newChange(batch)
	part, err := c.prepare(ctx, part)
	if err == nil {
		err = f.storeOpen()
	}
	if err == nil {
		err = c.store()
	}
	if err != nil {
		return nil, refusal(ctx, err)
	}
	if slices.ContainsFunc(c.step.Entries, func(e *entry) bool { return e.ByProgram }) {
		defer c.keepAlive()()
	}
	replies, err := next(ctx, part)
	f.noteOwn(part, replies)
	if replies != nil {
		var backups []string
		for i, reply := range replies {
			if part[i].Write != nil && reply.Path != "" {
				backups = append(backups, reply.Path)
			}
		}
		c.finish(ctx, backups)
	}
	return replies, err
}

// storeOpen stores the steps of downloads, which are not worth keeping until a file changes.
func (f *follower) storeOpen() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range f.open {
		if c.step.Number == 0 {
			if err := c.store(); err != nil {
				return err
			}
		}
	}
	return nil
}

// makeTemporary has a file made whose name is not known before. Its step lasts as long as the item, and so records
// only what the module leaves behind, and the time that the folder had.
func (f *follower) makeTemporary(ctx context.Context, batch modcall.Batch, op abi.Op, next modcall.Next) ([]abi.Reply, error) {
	c := f.newChange(batch)
	var beside string
	switch {
	case op.HTTP != nil:
		beside = op.HTTP.Beside
	case op.Temp.Dir != "":
		beside = op.Temp.Dir + "/any"
	}
	if beside != "" && !f.isOwn(beside) {
		if err := c.noteFolderOf(ctx, beside); err != nil {
			return nil, refusal(ctx, err)
		}
	}
	replies, err := next(ctx, []abi.Op{op})
	if err != nil || replies[0].Error != nil || replies[0].Path == "" || f.isOwn(replies[0].Path) {
		return replies, err
	}
	f.noteOwn([]abi.Op{op}, replies)
	if op.Temp != nil {
		if err := c.storeTemporary(ctx, replies[0].Path); err != nil {
			_, _ = next(ctx, []abi.Op{{Remove: &abi.Remove{Path: replies[0].Path}}}) // The task fails either way.
			return nil, refusal(ctx, err)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.open = append(f.open, c)
	return replies, nil
}

// refusal is the error for a change that is not made.
func refusal(ctx context.Context, err error) error {
	if _, unreachable := errors.AsType[*conn.UnreachableError](err); unreachable || ctx.Err() != nil {
		return err
	}
	return notKept(err)
}
