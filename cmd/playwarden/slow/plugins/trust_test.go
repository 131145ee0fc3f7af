//go:build slow

package plugins

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// TestTrust runs the scripts about strangers' plugins. $ROGUES is one file with plugins of each kind that do as they
// are told, and $SERVER serves the script's own files.
func TestTrust(t *testing.T) {
	testneed.Program(t, "clang")
	rogues := buildRogues(t)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "trust"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			serveFiles(env)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("XDG_CACHE_HOME", testcmd.CacheHome())
			env.Setenv("ROGUES", rogues)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"patch": patchFile},
	})
}

// patchFile is the command "patch FROM TO OLD NEW", which copies a file with a text replaced. Without NEW, the copy
// ends before that text.
func patchFile(ts *testscript.TestScript, _ bool, args []string) {
	content := []byte(ts.ReadFile(args[0]))
	patched, _, found := bytes.Cut(content, []byte(args[2]))
	if !found {
		ts.Fatalf("%s does not hold %q", args[0], args[2])
	}
	if len(args) > 3 {
		patched = bytes.ReplaceAll(content, []byte(args[2]), []byte(args[3]))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), patched, 0o600))
}

func buildRogues(t *testing.T) string {
	testneed.Program(t, "go")
	dir := filepath.Join(t.TempDir(), "rogues")
	repository := testcmd.Path(".")
	err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "rogues")))
	if err == nil {
		const goMod = "module example.test/rogues\ngo 1.26.0\nrequire %[1]s v0.0.0\nreplace %[1]s => %q\n"
		err = os.WriteFile(filepath.Join(dir, "go.mod"), fmt.Appendf(nil, goMod, "github.com/playwarden/playwarden", repository), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	// The second command fills the cache, so that the scripts do not each compile the file.
	for _, args := range [][]string{{"plugin", "build", "."}, {"adhoc", "localhost", "-M", ".", "-m", "rogue"}} {
		command := exec.CommandContext(t.Context(), "playwarden", args...)
		command.Dir = dir
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
	}
	return filepath.Join(dir, "rogues.wasm")
}
