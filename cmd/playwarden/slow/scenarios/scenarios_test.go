//go:build slow

package scenarios

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// patience is what counts as a hang.
const patience = 10 * time.Minute

// TestScenarios runs each file of testdata/scenarios. docs/testing.md has the format.
func TestScenarios(t *testing.T) {
	runners := map[string]func(*testing.T, string){".sh": runShellScript, ".txtar": runTestScript}
	entries, err := os.ReadDir(testcmd.Path("testdata/scenarios"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		extension := filepath.Ext(entry.Name())
		run := runners[extension]
		if run == nil {
			t.Fatalf("%s would never run: a scenario's name ends in .sh or .txtar", entry.Name())
		}
		t.Run(strings.TrimSuffix(entry.Name(), extension), func(t *testing.T) {
			t.Parallel()
			run(t, testcmd.Path("testdata/scenarios/"+entry.Name()))
		})
	}
}

func runShellScript(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	need(t, text)
	args := []string{"bash", path}
	if lab := header(t, text, "lab"); len(lab) > 0 {
		lab[0] = testcmd.Lab(t, lab[0])
		args = append(lab, args...)
	}
	// Sockets are made under these directories, whose paths must be shorter than t.TempDir's.
	dir, err := os.MkdirTemp("", "scenario")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	home := filepath.Join(dir, ".home")
	if err := os.Mkdir(home, 0o700); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Stdout = dir, t.Output()
	command.Stderr = command.Stdout
	command.Env = append(variables(t), "PATH="+os.Getenv("PATH"), "HOME="+home, "XDG_CACHE_HOME="+testcmd.CacheHome())
	// Whatever the script started ends with it.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	command.WaitDelay = 5 * time.Second
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	err = command.Wait()
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // This fails when nothing is left.
	if !command.ProcessState.Success() {
		t.Errorf("%s: %v", path, err)
	}
}

func runTestScript(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	need(t, archive.Comment)
	if header(t, archive.Comment, "lab") != nil {
		t.Fatal("only a shell script runs inside a lab: use exec $LABS/NAME")
	}
	params := testcmd.Scripts("", variables(t)...)
	params.Files = []string{path}
	testscript.Run(t, params)
}

func variables(t *testing.T) []string {
	return []string{
		"PW=" + testneed.Program(t, "playwarden"), "LABS=" + testcmd.Path("testdata/lab"), "REPOSITORY=" + testcmd.Path("."),
		"LC_ALL=C.UTF-8", "TZ=UTC",
	}
}

func need(t *testing.T, text []byte) {
	for _, name := range header(t, text, "needs") {
		if name == "root" {
			testneed.Root(t)
		} else {
			testneed.Program(t, name)
		}
	}
}

// header returns the words of the comment "# name: words".
func header(t *testing.T, text []byte, name string) []string {
	match := regexp.MustCompile(`(?m)^# ` + name + `: (.*)$`).FindSubmatch(text)
	if match == nil {
		return nil
	}
	words, err := shellwords.Split(string(match[1]))
	if err != nil {
		t.Fatal(err)
	}
	return words
}
