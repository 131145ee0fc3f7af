// Package testneed lets a test say what it needs of the machine. Where that is missing the test is skipped, except
// in CI, where it fails.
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
	if os.Getenv("CI") != "" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}
