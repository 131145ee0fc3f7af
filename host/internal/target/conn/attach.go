package conn

import (
	"context"
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn/connector"
)

// Attachment is a program that talks with the engine while it runs.
type Attachment struct {
	Exec   *abi.Exec
	Env    map[string]string
	Scopes []ops.Scope
	Wiring ops.Wiring
	// In may still be in a Read when the program has ended.
	In  io.Reader
	Out io.Writer
}

// Attach runs a program to its end. Its errors are those of Do.
func (t *Target) Attach(ctx context.Context, a Attachment) (reply abi.Reply, err error) {
	batch := ops.Batch{Ops: []abi.Op{{Exec: a.Exec}}, Env: a.Env, Scopes: a.Scopes, Dir: t.dir}
	t.dismissUserAgents(batch.Ops)
	if t.inProcess() {
		t.task.touched.Store(true)
		reply = ops.Machine{}.Attach(ctx, batch, a.Wiring, a.In, a.Out)
		return reply, ctx.Err()
	}
	// Only a batch replaces an agent that is out of date.
	if _, err := t.Do(ctx, Batch{Ops: []abi.Op{{Ping: &abi.Ping{}}}}); err != nil {
		return reply, err
	}
	err = t.withAgent(ctx, false, func(ctx context.Context, running *agent) error {
		t.task.touched.Store(true)
		reply, err = running.client.Attach(ctx, batch, a.Wiring, a.In, a.Out)
		return err
	})
	return reply, err
}

// Controller returns the controller as a target, for the operator's own user and in the playbook's folder.
func (t *Target) Controller(dir string) *Target {
	return &Target{pool: t.pool, slot: &slot{Endpoint: connector.Endpoint{Local: true}}, dir: dir, task: t.task}
}

// SameMachine reports whether two targets are reached by the same connection, or are both the controller.
func (t *Target) SameMachine(other *Target) bool {
	return t.slot == other.slot || t.Local() && other.Local()
}
