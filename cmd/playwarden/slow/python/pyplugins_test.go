//go:build slow

package python

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestPythonPlugins(t *testing.T) {
	t.Parallel()
	for _, core := range ansibleCores(t) {
		t.Run(core, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testcmd.Scripts("testdata/pyplugins", "PLAYWARDEN_ANSIBLE_CORE="+core))
		})
	}
}
