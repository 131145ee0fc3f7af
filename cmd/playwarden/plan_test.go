package main

import (
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testtree"
)

var planSeeds = flag.Uint64("plan-seeds", 3, "how many random playbooks TestPlanPredictsTheRun tries")

func TestPlanPredictsTheRun(t *testing.T) {
	t.Parallel()
	var owners []int
	if os.Geteuid() == 0 {
		owners = []int{0, 1, 4242}
	}
	for seed := range *planSeeds {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			trial := testtree.NewPlanTrial(t, testtree.Options{Seed: seed, Tasks: 60, Owners: owners})
			command := exec.Command("sh", "-c", testtree.PlanScript, "sh", "-i", "here,", "-c", "local")
			command.Dir = trial.Dir
			command.Env = append(command.Environ(), "XDG_CACHE_HOME="+testcmd.CacheHome(), "HOME="+t.TempDir())
			if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			trial.Check(t)
		})
	}
}

// runWithFrozen runs the scripts of a directory beside a folder of testdata/frozen.
func runWithFrozen(t *testing.T, dir, folder string) {
	t.Parallel()
	params := testcmd.Scripts(dir)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := testcmd.Thaw(env.WorkDir, folder); err != nil {
			return err
		}
		return setup(env)
	}
	testscript.Run(t, params)
}

// If this fails, mend the engine: neither the files nor what the script expects of them may change.
func TestFrozenPlan(t *testing.T) { runWithFrozen(t, "testdata/frozen/plan", "plan-v1") }

func TestPlanWithPlugins(t *testing.T) { runWithFrozen(t, "testdata/plan-plugins", "abi-v1/go") }
