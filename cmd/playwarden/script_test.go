package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the test binary on PATH under the command's names.
func TestMain(m *testing.M) {
	commands := map[string]func(){"count-trips": countTripsMain}
	for _, name := range []string{"playwarden", "ansible", "ansible-playbook", "ansible-inventory", "ansible-vault"} {
		commands[name] = main
	}
	testscript.Main(m, commands)
}

// cacheHome is shared by all tests, so that each Wasm file is compiled once.
func cacheHome() string {
	if dir, err := os.UserCacheDir(); err == nil {
		return dir
	}
	return os.TempDir()
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptsIn("script")) }

// scriptsIn describes the scripts in a folder of testdata, which get the given variables too.
func scriptsIn(folder string, variables ...string) testscript.Params {
	return testscript.Params{
		Dir:                 filepath.Join("testdata", folder),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("XDG_CACHE_HOME", cacheHome())
			env.Vars = append(env.Vars, variables...)
			return os.Mkdir(home, 0o700)
		},
	}
}
