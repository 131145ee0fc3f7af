//go:build slow

// Package galaxy runs "playwarden galaxy" beside the real ansible-galaxy, and under the real Molecule.
package galaxy

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testgalaxy"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

var links = []string{"ansible", "ansible-config", "ansible-doc", "ansible-galaxy", "ansible-inventory", "ansible-playbook"}

func TestMain(m *testing.M) {
	commands := map[string]func(){}
	for _, name := range links {
		commands[name] = func() { os.Exit(host.Main()) }
	}
	testcmd.Main(m, host.Main, commands)
}

// run unpacks an archive of testdata, and runs its test.sh behind some words. The only Galaxy server is the one given.
func run(t *testing.T, name string, server *testgalaxy.Server, words []string, variables ...string) {
	t.Helper()
	testneed.Program(t, "git")
	files, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, file := range files.Files {
		testcmd.WriteFile(t, filepath.Join(dir, file.Name), file.Data)
	}
	testcmd.WriteFile(t, dir+"/home/.gitconfig", []byte("[user]\nname = T\nemail = t@example.org\n[init]\ndefaultBranch = main\n"))
	words = append(words, "bash", "-euxo", "pipefail", "test.sh")
	command := exec.Command(words[0], words[1:]...)
	command.Dir = dir
	command.Env = variables
	command.Env = append(command.Env, "PATH="+os.Getenv("PATH"), "HOME="+dir+"/home", "WORK="+dir, "LC_ALL=C.UTF-8",
		"XDG_CACHE_HOME="+testcmd.CacheHome(), "ANSIBLE_GALAXY_SERVER="+server.URL, "STORAGE="+server.Storage.URL)
	// Both tools fall back on GitHub for a role without a download_url. This ends any such request on loopback.
	command.Env = append(command.Env, "https_proxy="+server.Storage.URL)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output[max(0, len(output)-8000):])
	}
}
