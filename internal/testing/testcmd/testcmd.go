// Package testcmd is what the tests that run the playwarden command share. docs/testing.md says which test goes where.
package testcmd

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Main runs a package's tests with the test binary on PATH under the command's names, and under those of helpers.
// Since the command is linked into the tests, nothing is built twice, and go test's cache sees each change to it.
func Main(m *testing.M, command func() int, helpers map[string]func()) {
	commands := map[string]func(){}
	for _, name := range []string{"playwarden", "ansible", "ansible-playbook", "ansible-inventory", "ansible-vault"} {
		commands[name] = func() { os.Exit(command()) }
	}
	maps.Copy(commands, helpers)
	testscript.Main(m, commands)
}

// CacheHome is the XDG_CACHE_HOME that all tests share, so that each Wasm file is compiled once, and not by each of
// hundreds of runs. It is a temporary directory for a user whose own cache is missing or read-only.
func CacheHome() string { return cacheHome() }

var cacheHome = sync.OnceValue(func() string {
	dir, err := os.UserCacheDir()
	if err == nil && isOwnDirectory(dir) {
		return dir
	}
	return filepath.Join(os.TempDir(), fmt.Sprint("playwarden-tests-", os.Geteuid()))
})

// isOwnDirectory makes a directory, and reports whether this user owns it and can write to it. The engine keeps no
// machine code in another user's.
func isOwnDirectory(dir string) bool {
	const writable = 2 // W_OK
	var stat syscall.Stat_t
	return os.MkdirAll(dir, 0o700) == nil && syscall.Access(dir, writable) == nil &&
		syscall.Stat(dir, &stat) == nil && int(stat.Uid) == os.Geteuid()
}

// RunWithCache runs the tests of a package that calls the engine in its own process, with CacheHome as its cache.
func RunWithCache(m *testing.M) {
	if err := os.Setenv("XDG_CACHE_HOME", CacheHome()); err != nil {
		panic(err)
	}
	m.Run()
}

var repository = sync.OnceValue(func() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			return dir
		}
	}
	panic("the tests must run inside the repository")
})

// Path makes a path from the repository's top absolute.
func Path(name string) string { return filepath.Join(repository(), name) }

// Scripts describes the scripts in a directory. Each gets an empty home, and the given variables.
func Scripts(dir string, variables ...string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("XDG_CACHE_HOME", CacheHome())
			env.Vars = append(env.Vars, variables...)
			return os.Mkdir(home, 0o700)
		},
	}
}

// HeaderLine matches a "name: value" line at the top of a case.
var HeaderLine = regexp.MustCompile(`(?m)^([a-z-]+): (.*)$`)

// WriteFile writes a file and the directories above it. A file that starts with #! is executable.
func WriteFile(t testing.TB, path string, data []byte) {
	t.Helper()
	mode := os.FileMode(0o644)
	if bytes.HasPrefix(data, []byte("#!")) {
		mode = 0o755
	}
	// A script that is open for writing while another test forks cannot be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, mode); err != nil {
		t.Fatal(err)
	}
}

// WantCount checks how often a regular expression matches an output.
func WantCount(t testing.TB, output, pattern string, want int) {
	t.Helper()
	if got := len(regexp.MustCompile(pattern).FindAllString(output, -1)); got != want {
		t.Errorf("the output has %q %d times, want %d:\n%s", pattern, got, want, output[max(0, len(output)-3000):])
	}
}
