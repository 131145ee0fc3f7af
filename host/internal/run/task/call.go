package task

import (
	"slices"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// call is one try of an action. It implements action.Task.
type call struct {
	action.Call
	item       *Item
	invocation *Invocation
	// outcome is only read, to describe the task in events.
	outcome *Outcome
	try     int

	// mu guards what is worked out once, since the calls of other actions share it.
	mu         sync.Mutex
	target     *conn.Target
	targetVars *templar.Templar
	env        map[string]string
}

func (it *Item) newCall(invocation *Invocation, s schedule, outcome *Outcome, try int) *call {
	request, flags := it.job.request, invocation.Flags
	task := request.Task
	c := &call{item: it, invocation: invocation, outcome: outcome, try: try}
	c.Call = action.Call{
		Env: it.job.runner.Env, Task: c, Name: task.Action, Title: request.Title, Args: invocation.Args, Kept: invocation.Kept, Pos: task.Pos,
		Host: request.Host.Name, Templar: it.templar, SearchPath: request.TaskVars.SearchPath, Dir: request.Dir,
		Check: flags.Check || invocation.Held, Planning: invocation.Held, Diff: flags.Diff, NoLog: flags.NoLog, InLoop: it.LoopVars != nil,
		Delegated: invocation.Delegate != nil, KeepsFacts: invocation.Delegate == nil || invocation.Delegate.TakesFacts(), Async: s.async, Poll: s.poll,
	}
	if task.Chosen != nil {
		c.Name = invocation.Action.Name()
	}
	if task.Role != nil {
		c.RolePath = task.Role.Path
	}
	return c
}

// touched reports whether the call has sent something that may change its target.
func (c *call) touched() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.target.Touched()
}

func (c *call) Target() (target *conn.Target, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.target == nil {
		c.target, err = c.item.target(c.invocation.Delegate)
	}
	return c.target, err
}

func (c *call) Origin() (*conn.Target, error) {
	if c.invocation.Delegate == nil {
		return nil, nil
	}
	return c.item.target(nil)
}

func (c *call) Environment() (env map[string]string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.env == nil {
		c.env, err = c.item.environment(c.invocation.Action.Traits().GathersFacts)
	}
	return c.env, err
}

func (c *call) TargetVar(name string) (any, bool, error) {
	c.mu.Lock()
	if c.targetVars == nil {
		c.targetVars = c.item.targetVars(c.invocation.Delegate)
	}
	variables := c.targetVars
	c.mu.Unlock()
	return variables.Var(name)
}

func (c *call) TargetFact(name string) (any, bool) {
	return c.item.targetHost(c.invocation.Delegate).Fact(name)
}

func (c *call) RawVar(name string) (any, bool) { return c.item.scope.Lookup(name) }

func (c *call) Written(key string) bool {
	return value.HasMarkup(key) && slices.ContainsFunc(c.item.task().Args, func(layer any) bool {
		args, _ := layer.(*value.Map)
		data, _ := args.Value("data").(*value.Map)
		return args.Has(key) || data.Has(key)
	})
}

func (c *call) Source() (*playbook.Task, int) { return c.item.task(), c.item.job.request.ID }

func (c *call) Defaults(module string) (*value.Map, error) {
	layers := c.item.task().Defaults.For(module)
	if len(layers) == 0 {
		return nil, nil
	}
	return c.item.mergeArgs(layers, nil, c.item.templar.Resolve)
}

func (c *call) Find(name string) (action.Action, error) { return c.item.job.find(name, c.Pos) }

func (c *call) CallOf(other action.Action, args *value.Map) (*action.Call, error) {
	layers := append(slices.Clip(c.item.task().Defaults.For(other.Name())), args)
	merged, err := c.item.mergeArgs(layers, other.Traits().Lazy, c.item.templar.Resolve)
	otherCall := c.Call
	otherCall.Name, otherCall.Args = other.Name(), merged
	return &otherCall, err
}

func (c *call) Draft() *inventory.Draft {
	j := c.item.job
	if j.draft == nil {
		j.draft = j.runner.Env.Inventory.NewDraft()
	}
	return j.draft
}

func (c *call) Report(kind abi.EventType, values *value.Map) {
	sofar := Outcome{Flags: c.outcome.Flags, Delegate: c.outcome.Delegate}
	sofar.Values = values.Clone()
	request := c.item.job.request
	request.Output.Emit(request.Event(kind, &sofar))
}

func (c *call) Watch() func(stream int, piece []byte) {
	if c.NoLog || !config.Stream.Get(c.Env.Config) {
		return nil
	}
	request := c.item.job.request
	return request.Output.Watch(abi.Event{TaskID: request.ID, Host: c.Host, Delegate: c.invocation.Delegate.label()})
}

func (c *call) NoteRead(path string) { c.item.job.noteRead(path) }

func (c *call) OperationObservers() []modcall.Observer { return c.item.job.operationObservers() }
