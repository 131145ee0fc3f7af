//go:build slow

package plugins

import (
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// TestProposals runs what real compilers make of exceptions and tail calls.
func TestProposals(t *testing.T) {
	testneed.Program(t, "clang++")
	testneed.Program(t, "wasm-opt") // It comes with AssemblyScript.
	runAuthorScripts(t, "testdata/proposals")
}
