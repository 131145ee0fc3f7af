//go:build slow

package plugins

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// toolchains has, for each SDK, what ends a test if its toolchain is missing, and the example in its language.
var toolchains = map[string]struct {
	need    func(t *testing.T)
	example string
}{
	"go": {func(t *testing.T) { testneed.Program(t, "go") }, "hosts_sorted"},
	"rust": {func(t *testing.T) {
		needPath(t, "Rust's target wasm32-unknown-unknown", "rustc", "--print=target-libdir", "--target=wasm32-unknown-unknown")
	}, "canary"},
	"c": {func(t *testing.T) {
		if os.Getenv("WASI_SDK_PATH") == "" {
			needPath(t, "wasi-libc", "clang", "--target=wasm32-wasi", "-print-file-name=crt1-reactor.o")
		}
	}, "disk_free"},
	"zig":            {func(t *testing.T) { testneed.Program(t, "zig") }, "env_file"},
	"assemblyscript": {func(t *testing.T) { testneed.Program(t, "asc") }, "github_annotations"},
	"javascript":     {needJavaScript, "natural_sort"},
	"typescript":     {needJavaScript, "json_key"},
}

// needJavaScript counts on quickjs-wasi having been installed along with esbuild.
func needJavaScript(t *testing.T) {
	testneed.Program(t, "esbuild")
	testneed.Program(t, "tsc")
}

// needPath needs the path that a command prints to be there.
func needPath(t *testing.T, what, program string, args ...string) {
	t.Helper()
	printed, _ := exec.CommandContext(t.Context(), testneed.Program(t, program), args...).Output()
	if _, err := os.Stat(strings.TrimSpace(string(printed))); err != nil {
		testneed.Missing(t, what)
	}
}

// TestSDKs runs the same scripts for each language, which they find in $SDK.
func TestSDKs(t *testing.T) {
	for language, toolchain := range toolchains {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			toolchain.need(t)
			runAuthorScripts(t, "testdata/sdk", "SDK="+language, "EXAMPLE="+toolchain.example)
		})
	}
}

// TestFunctions runs the scripts about filters, tests, lookups and inventory plugins that misbehave, and the examples.
func TestFunctions(t *testing.T) {
	toolchains["c"].need(t)
	toolchains["rust"].need(t)
	runAuthorScripts(t, "testdata/functions")
}

// TestJavaScript runs the scripts about what only JavaScript can get wrong.
func TestJavaScript(t *testing.T) {
	needJavaScript(t)
	runAuthorScripts(t, "testdata/javascript")
}

// runAuthorScripts runs the scripts in a folder. They can compile plugins, with no network, and find the
// repository in $REPOSITORY, and a server in $SERVER.
func runAuthorScripts(t *testing.T, folder string, vars ...string) {
	goCache, err := exec.CommandContext(t.Context(), testneed.Program(t, "go"), "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	repository := testcmd.Path(".")
	testscript.Run(t, testscript.Params{
		Dir:                 folder,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			serveFiles(env)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("XDG_CACHE_HOME", testcmd.CacheHome())
			env.Setenv("REPOSITORY", repository)
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("GOPROXY", "off")
			env.Setenv("CARGO_NET_OFFLINE", "true")
			env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup")))
			env.Setenv("WASI_SDK_PATH", os.Getenv("WASI_SDK_PATH"))
			for _, assignment := range vars {
				name, text, _ := strings.Cut(assignment, "=")
				env.Setenv(name, text)
			}
			return nil
		},
	})
}
