// Package testundo checks that undo restores a random tree exactly. The test binary must act as the command when it is
// called by that name.
package testundo

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testtree"
)

// Check runs a random playbook in dir with an undo log, and undoes it. It does so once in peace, and once with both
// commands killed at random points. flags say how the playbook reaches its one host; undo gets none.
func Check(t *testing.T, dir string, o testtree.Options, flags ...string) {
	root, log := filepath.Join(dir, "root"), filepath.Join(dir, "undo.log")
	testtree.WriteTree(t, root, o)
	run := append([]string{"playbook", testtree.WritePlaybook(t, dir, o), "-e", "root=" + root, "--undo-log", log}, flags...)
	undo := []string{"undo", log, "--yes"}
	want := testtree.Take(t, root)
	wantRestored := func(when, output string) {
		t.Helper()
		if lines := testtree.Differences(testtree.Take(t, root), want); len(lines) > 0 {
			t.Fatalf("%s:\n%s\n%s", when, strings.Join(lines, "\n"), output)
		}
	}

	finish(t, command(dir, run))
	if len(testtree.Differences(testtree.Take(t, root), want)) == 0 {
		t.Fatal("the run changed nothing")
	}
	recorded := countLines(log)
	wantRestored("after a whole run", finish(t, command(dir, undo)))

	if err := os.Remove(log); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(o.Seed, 3))
	killAt(t, command(dir, run), log, 1+random.IntN(recorded), random)
	recorded = countLines(log)
	killAt(t, command(dir, undo), log, recorded+1+random.IntN(recorded), random)
	wantRestored("after kills", finish(t, command(dir, undo)))
}

func command(dir string, args []string) *exec.Cmd {
	self, _ := os.Executable() // Starting it fails then.
	c := exec.Command(self, args...)
	c.Args[0] = "playwarden"
	c.Dir, c.Env = dir, append(c.Environ(), "HOME="+dir, "XDG_CACHE_HOME="+testcmd.CacheHome())
	return c
}

func finish(t *testing.T, c *exec.Cmd) string {
	t.Helper()
	output, err := c.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", c, err, output)
	}
	return string(output)
}

func countLines(path string) int {
	data, _ := os.ReadFile(path) // It has none until it is made.
	return bytes.Count(data, []byte("\n"))
}

// killAt kills a command a moment after the log has reached a number of lines, unless it ends before that.
func killAt(t *testing.T, c *exec.Cmd, log string, lines int, random *rand.Rand) {
	t.Helper()
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- c.Wait() }()
	for countLines(log) < lines && len(ended) == 0 {
		time.Sleep(500 * time.Microsecond)
	}
	time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
	_ = c.Process.Signal(syscall.SIGKILL) // It may have ended.
	<-ended
}
