//go:build slow

package galaxy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testgalaxy"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// reference returns the ansible-galaxy of the ansible-core that Playwarden follows.
func reference(t *testing.T) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		releases, _ := filepath.Glob(dir + "/../lib/python*/site-packages/ansible/release.py") // Most folders have none.
		for _, release := range releases {
			if text, _ := os.ReadFile(release); strings.Contains(string(text), "__version__ = '2.20.") {
				return dir + "/ansible-galaxy"
			}
		}
	}
	testneed.Missing(t, "ansible-core 2.20")
	return ""
}

func TestBothToolsFillEqualFolders(t *testing.T) {
	t.Parallel()
	testneed.Program(t, "hg")
	server := testgalaxy.New(t)
	server.Token = "Token t0ken"
	content := testgalaxy.Files{"files/": "", "files/deep/": "", "files/run": "#!/bin/sh\n", "files/deep/é ü.txt": "text", "files/link": "-> run"}
	for _, version := range []string{"1.0.0", "1.10.0", "1.9.0", "2.0.0", "3.0.0-rc.1"} {
		server.AddCollection("acme.base", version, content)
		server.AddCollection("acme.web", version, nil, "acme.base", "<2.0.0")
		server.AddCollection("acme.db", version, nil)
		server.AddCollection("acme.url", version, content)
		if !strings.Contains(version, "-") {
			server.AddRole("acme.common", version, content)
			server.AddRole("acme.motd", version, testgalaxy.Files{"meta/main.yml": "dependencies: [{role: acme.common, version: 1.9.0}, common]\n"})
		}
	}
	run(t, "reference", server, nil, "REFERENCE="+reference(t))
}
