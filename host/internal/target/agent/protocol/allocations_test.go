//go:build !race

package protocol

import (
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Both sides run in this process, so the count is theirs together.
func TestAllocationsOfASmallCall(t *testing.T) {
	c := connect(t)
	batch := ops.Batch{Ops: []abi.Op{{Stat: &abi.Stat{Path: "/"}}, {Read: &abi.Read{Path: "codec.go", Length: 1}}}}
	allocations := testing.AllocsPerRun(100, func() {
		if _, err := c.Do(t.Context(), batch); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 125 {
		t.Errorf("it made %v allocations", allocations)
	}
}
