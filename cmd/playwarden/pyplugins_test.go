package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestPythonPlugins(t *testing.T) {
	t.Parallel()
	for _, core := range ansibleCores(t) {
		t.Run(core, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, scriptsIn("pyplugins", "PLAYWARDEN_ANSIBLE_CORE="+core))
		})
	}
}
