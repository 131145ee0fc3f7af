// Package testneed lets a test say what it needs of the machine. Where that is missing the test is skipped, except
// in CI's slow tier, where it fails. The fast tier passes with only Go, in anyone's CI.
package testneed

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root needs the test to run as root.
func Root(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		Missing(t, "root")
	}
}

// Account needs the user who runs the test to have a name, which a container's user may lack.
func Account(t testing.TB) {
	t.Helper()
	// Without cgo, os/user would answer from the environment.
	if exec.Command("id", "-un").Run() != nil {
		Missing(t, "a user with an account")
	}
}

// Program needs a program on PATH or in /usr/sbin, and returns its path.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, "the program "+name)
	return ""
}

// Missing ends the test for lack of something.
func Missing(t testing.TB, what string) {
	t.Helper()
	if slowTier && os.Getenv("CI") != "" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}
