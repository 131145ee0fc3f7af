package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// TestFrozen opens what the first release made, which is in testdata/frozen. It needs no toolchain.
// If it fails, mend the engine: neither those files nor what these scripts expect of them may change.
func TestFrozen(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Seen", r.Method+" "+r.Header.Get("X-Sent"))
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	run := func(t *testing.T, folder, language string) {
		params := testcmd.Scripts("testdata/frozen/"+folder, "SERVER="+server.Listener.Addr().String())
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			if err := testcmd.Thaw(env.WorkDir, "abi-v1/"+language, "abi-v1/cases", "abi-v1/command", "stored", "lock-v2"); err != nil {
				return err
			}
			return setup(env)
		}
		testscript.Run(t, params)
	}
	for _, language := range []string{"go", "rust", "c", "zig", "assemblyscript"} {
		t.Run(language, func(t *testing.T) { run(t, "each", language) })
	}
	t.Run("once", func(t *testing.T) { run(t, "once", "go") })
	t.Run("functions", func(t *testing.T) { run(t, "functions", "functions") })
}
