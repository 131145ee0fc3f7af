//go:build slow

package python

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// The scripts drive the real ansible-runner, which finds this program on PATH as ansible-playbook.
func TestAnsibleRunner(t *testing.T) {
	testneed.Program(t, "ansible-runner")
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "runner"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("XDG_CACHE_HOME", testcmd.CacheHome())
			return os.MkdirAll(filepath.Join(env.WorkDir, "job", "env"), 0o700)
		},
	})
}
