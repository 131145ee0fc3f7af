package main

import (
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// shortestPause keeps "sleep: 0" from hammering a host that refuses connections.
const shortestPause = 100 * time.Millisecond

type waitArgs struct {
	ConnectTimeout int64 `json:"connect_timeout"`
	Delay          int64 `json:"delay"`
	Sleep          int64 `json:"sleep"`
	Timeout        int64 `json:"timeout"`
}

func init() { module.Register("ansible.builtin.wait_for_connection", waitForConnection) }

func waitForConnection(c *module.Call, a waitArgs) (*module.Result, error) {
	start := time.Now()
	err := a.wait(c)
	return module.NewResult().Set("elapsed", int(time.Since(start).Seconds())), err
}

func (a waitArgs) wait(c *module.Call) error {
	if err := c.Sleep(seconds(a.Delay)); err != nil {
		return err
	}
	deadline := time.Now().Add(seconds(a.Timeout))
	for {
		_, failure := c.Do(abi.Op{Reconnect: &abi.Reconnect{TimeoutMS: seconds(a.ConnectTimeout).Milliseconds()}})
		if failure == nil {
			return nil
		}
		if err := c.Sleep(min(max(seconds(a.Sleep), shortestPause), time.Until(deadline)+time.Millisecond)); err != nil {
			return err
		}
		if !time.Now().Before(deadline) {
			return fmt.Errorf("timed out waiting for a connection after %d seconds: %w", a.Timeout, failure)
		}
	}
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }
