//go:build slow

package plugins

import "testing"

// TestPlugins runs the scripts that compile plugins outside the repository.
func TestPlugins(t *testing.T) { runAuthorScripts(t, "testdata/plugins") }
