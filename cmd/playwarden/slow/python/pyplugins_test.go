//go:build slow

package python

import (
	"net"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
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

// The answers are of the ansible-core that has the collections.
func TestConformance(t *testing.T) {
	testneed.Program(t, "patch")
	playbook := reference(t)
	cases := testcmd.Conformance{Dir: "testdata/conformance", Env: []string{"PLAYWARDEN_ANSIBLE_CORE=" + filepath.Dir(playbook)}}
	if *record {
		cases.Record = playbook
	}
	cases.Run(t)
}

func TestPluginsWithCollections(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"sops", "age-keygen", "redis-server"} {
		testneed.Program(t, program)
	}
	bin := filepath.Dir(reference(t))
	testscript.Run(t, testcmd.Scripts("testdata/collections",
		"PLAYWARDEN_ANSIBLE_CORE="+bin, "PLAYWARDEN_ALLOW_PYTHON_PLUGINS=1", "REFERENCE="+bin, "PORT="+freePort(t)))
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
