package main

import (
	"flag"
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testtree"
	"github.com/playwarden/playwarden/internal/testing/testundo"
)

var undoSeeds = flag.Uint64("undo-seeds", 4, "how many random trees to restore")

func TestUndo(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testcmd.Scripts("testdata/undo"))
}

func TestUndoRestoresRandomTrees(t *testing.T) {
	t.Parallel()
	for seed := range *undoSeeds {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			o := testtree.Options{Seed: seed, Tasks: 30}
			if os.Geteuid() == 0 {
				o.Owners = []int{0, 4242, 4243}
			}
			testundo.Check(t, t.TempDir(), o, "-i", "one,", "-c", "local")
		})
	}
}
