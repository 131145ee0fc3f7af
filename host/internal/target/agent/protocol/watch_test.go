package protocol

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// The watcher stalls until the program has written more than a window holds, and has ended.
func TestSlowWatcherCostsNoOutput(t *testing.T) {
	c, dir := connect(t), t.TempDir()
	batch := shell(dir, "head -c 6000000 /dev/zero; printf late >&2; : >ended")
	batch.Ops[0].Exec.Live = true
	batch.Ops = append(batch.Ops, shell(dir, "echo unseen").Ops...)
	seen, ends := map[int]int{}, 0
	batch.Watch = func(stream int, piece []byte) {
		for _, err := os.Stat(filepath.Join(dir, "ended")); err != nil; _, err = os.Stat(filepath.Join(dir, "ended")) {
			time.Sleep(10 * time.Millisecond)
		}
		if seen[stream] += len(piece); len(piece) == 0 {
			ends++
		}
	}
	replies, err := c.Do(t.Context(), batch)
	if err != nil {
		t.Fatal(err)
	}
	if exit := replies[0].Exit; len(exit.Stdout) != 6e6 || string(exit.Stderr) != "late" {
		t.Errorf("the reply has %d bytes and %q", len(exit.Stdout), exit.Stderr)
	}
	if seen[abi.Stdout] != 6e6 || seen[abi.Stderr] != len("late") || ends != 2 {
		t.Errorf("the watcher saw %v bytes, and %d ends", seen, ends)
	}
}
