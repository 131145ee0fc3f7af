package testcmd

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

const casePath = "/usr/local/bin:/usr/bin:/bin"

// Conformance is a folder of cases whose answers were recorded from ansible-core. testdata/conformance/README.md has
// their format.
type Conformance struct {
	Dir string
	// Record, if set, is the ansible-playbook from which the want sections are rewritten.
	Record string
	// Env adds to the environment of each case.
	Env []string
}

var (
	resultLine = regexp.MustCompile(`^(ok|changed|failed|fatal|skipping): \[([^\] ]+)`)
	markLine   = regexp.MustCompile(`^ +"msg": ("@ .*"),?$`)
	recapLine  = regexp.MustCompile(`^(\S+) +: (ok=\d+.* ignored=\d+) *$`)
)

// Run runs each case as a subtest.
func (c Conformance) Run(t *testing.T) {
	CheckReference(t, c.Record)
	syscall.Umask(0o022)
	count := 0
	err := filepath.WalkDir(c.Dir, func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(path, c.Dir+"/"), ".txtar"); ok {
			count++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				c.checkCase(t, path)
			})
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("found %d cases: %v", count, err)
	}
}

func (c Conformance) checkCase(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var want string
	if last := len(archive.Files) - 1; last >= 0 && archive.Files[last].Name == "want" {
		want, archive.Files = string(archive.Files[last].Data), archive.Files[:last]
	}
	headers := map[string]string{}
	for _, m := range HeaderLine.FindAllStringSubmatch(string(archive.Comment), -1) {
		headers[m[1]] = m[2]
	}
	for _, name := range words(t, headers["needs"]) {
		need(t, name)
	}
	code, stdout, stderr := c.runCase(t, archive, headers)
	got := summarise(t, code, stdout, headers["order"] == "global")
	if !strings.Contains(stdout+stderr, strings.TrimSpace(headers["output-has"])) {
		t.Errorf("the output lacks %q:\n%s%s", headers["output-has"], stdout, stderr)
	}
	if c.Record != "" {
		archive.Files = append(archive.Files, txtar.File{Name: "want", Data: []byte(got)})
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Errorf("%s\n%s%s", udiff.Unified("want", "got", want, got), stdout, stderr)
	}
}

// need looks for a program where a case does, which is not on the test's own PATH.
func need(t *testing.T, name string) {
	switch name {
	case "account":
		testneed.Account(t)
		return
	case "root":
		testneed.Root(t)
		return
	}
	for _, dir := range filepath.SplitList(casePath) {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return
		}
	}
	testneed.Missing(t, "the program "+name)
}

func (c Conformance) runCase(t *testing.T, archive *txtar.Archive, headers map[string]string) (code int, stdout, stderr string) {
	root, err := os.MkdirTemp("", "case")
	if err == nil {
		t.Cleanup(func() { os.RemoveAll(root) })
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		t.Fatal(err)
	}
	work := filepath.Join(root, "case")
	for _, file := range archive.Files {
		WriteFile(t, filepath.Join(work, file.Name), file.Data)
	}
	for _, dir := range []string{"case", "home", "tmp"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	program := "ansible-playbook"
	if c.Record != "" {
		program = c.Record
	}
	command := exec.CommandContext(ctx, program, words(t, headers["args"])...)
	command.Dir, command.WaitDelay = work, time.Second
	command.Env = append([]string{
		"HOME=" + filepath.Join(root, "home"), "TMPDIR=" + filepath.Join(root, "tmp"), "PWD=" + work, "XDG_CACHE_HOME=" + CacheHome(),
		"PATH=" + casePath, "LC_ALL=C.UTF-8", "TZ=UTC", "ANSIBLE_NOCOLOR=1",
	}, slices.Concat(c.Env, words(t, headers["env"]))...)
	var out, errOut bytes.Buffer
	command.Stdout, command.Stderr = &out, &errOut
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return command.ProcessState.ExitCode(), out.String(), errOut.String()
}

func words(t *testing.T, text string) []string {
	split, err := shellwords.Split(text)
	if err != nil {
		t.Fatal(err)
	}
	return split
}

// summarise reduces a run to its exit code, its marks and its recap.
func summarise(t *testing.T, code int, stdout string, inOrder bool) string {
	var marks, recaps [][2]string
	var host string
	var inRecap bool
	for line := range strings.SplitSeq(stdout, "\n") {
		if strings.HasPrefix(line, "PLAY ") || strings.HasPrefix(line, "TASK ") || strings.HasPrefix(line, "RUNNING HANDLER ") {
			host, inRecap = "", strings.HasPrefix(line, "PLAY RECAP")
		} else if m := resultLine.FindStringSubmatch(line); m != nil {
			if host = m[2]; m[1] != "ok" && m[1] != "changed" {
				host = ""
			}
		} else if m := markLine.FindStringSubmatch(line); m != nil && host != "" {
			var text string
			if err := json.Unmarshal([]byte(m[1]), &text); err != nil {
				t.Fatal(err)
			}
			marks = append(marks, [2]string{host, text})
		} else if m := recapLine.FindStringSubmatch(line); m != nil && inRecap {
			recaps = append(recaps, [2]string{m[1], "recap " + strings.Join(strings.Fields(m[2]), " ")})
		}
	}
	byHost := func(a, b [2]string) int { return strings.Compare(a[0], b[0]) }
	if slices.SortStableFunc(recaps, byHost); !inOrder {
		slices.SortStableFunc(marks, byHost)
	}
	summary := fmt.Sprintf("exit %d\n", code)
	for _, entry := range append(marks, recaps...) {
		summary += entry[0] + ": " + entry[1] + "\n"
	}
	return summary
}
