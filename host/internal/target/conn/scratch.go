package conn

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
)

// WithoutBecome returns the same target as its login user reaches it.
func (t *Target) WithoutBecome() *Target {
	login := *t
	login.dir, login.launch.dir, login.launch.become = cmp.Or(t.dir, t.launch.dir), "", become{}
	return &login
}

// Scratch returns the acting user's private folder on the target, in which programs can be run. Each agent is asked
// once. What lies there unchanged for a month is removed, and after an hour if its name starts with "upload-".
func (t *Target) Scratch(ctx context.Context) (dir string, err error) {
	if t.inProcess() {
		return t.localScratch()
	}
	err = t.withAgent(ctx, true, func(c *protocol.Client) error {
		if known, ok := t.pool.scratches.Load(c); ok {
			dir = known.(string)
			return nil
		}
		replies, err := c.Do(ctx, ops.Batch{Ops: []abi.Op{{Temp: &abi.Temp{Scratch: true, Prefix: "upload-"}}}})
		if err != nil {
			return err
		}
		if replies[0].Error != nil {
			return fmt.Errorf("the target has no private folder: %w", replies[0].Error)
		}
		dir = path.Dir(replies[0].Path)
		t.pool.scratches.Store(c, dir)
		_, err = c.Do(ctx, ops.Batch{Ops: []abi.Op{{Remove: &abi.Remove{Path: replies[0].Path}}}})
		return err
	})
	return dir, err
}
