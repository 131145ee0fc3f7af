//go:build slow

package plugins

import "testing"

// TestStandardLibraries covers what differs from one language's standard library to the next.
func TestStandardLibraries(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"rust", "zig", "assemblyscript"} {
		toolchains[language].need(t)
	}
	runAuthorScripts(t, "testdata/standard")
}
