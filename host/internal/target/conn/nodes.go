package conn

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Nodes describes paths exactly, or sets their attributes, in one round trip.
func (t *Target) Nodes(ctx context.Context, request *ops.NodeRequest) (reply *ops.NodeReply, err error) {
	batch := ops.Batch{Dir: t.dir, Run: t.pool.run}
	if t.inProcess() {
		return ops.Machine{Ledger: t.localLedger()}.Nodes(ctx, batch, request), ctx.Err()
	}
	// Settling may be repeated too, since it only sets what differs.
	err = t.withAgent(ctx, true, func(ctx context.Context, a *agent) error {
		reply, err = a.client.Nodes(ctx, batch, request)
		return err
	})
	return reply, err
}
