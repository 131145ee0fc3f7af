//go:build slow

package terminal

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// window is a real terminal: tmux, with a server of its own.
type window struct {
	*testing.T
	dir string
}

// terminalProject returns a copy of testdata, and the environment to run it in.
func terminalProject(t *testing.T) (dir string, env []string) {
	t.Helper()
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "XDG_CACHE_HOME=" + testcmd.CacheHome(), "LANG=C.UTF-8", "SHELL=/bin/sh"}
}

// openWindow runs a command line, and then prints its exit code and whether the terminal's modes are as before.
func openWindow(t *testing.T, line string) *window {
	t.Helper()
	testneed.Program(t, "tmux")
	dir, env := terminalProject(t)
	w := &window{t, dir}
	line = `trap : INT; modes=$(stty -g); ` + line + `; code=$?; [ "$modes" = "$(stty -g)" ] && echo "exit $code"; read -r _`
	start := w.command("-u", "-f", os.DevNull, "new-session", "-d", "-x", "100", "-y", "20", line)
	start.Env = env
	if out, err := start.CombinedOutput(); err != nil {
		t.Fatalf("tmux: %v\n%s", err, out)
	}
	t.Cleanup(func() { _ = w.command("kill-server").Run() })
	return w
}

func (w *window) command(args ...string) *exec.Cmd {
	command := exec.Command("tmux", append([]string{"-S", "socket"}, args...)...)
	command.Dir = w.dir
	return command
}

func (w *window) tmux(args ...string) string {
	w.Helper()
	out, err := w.command(args...).CombinedOutput()
	if err != nil {
		w.Fatalf("tmux %s: %v\n%s", args, err, out)
	}
	return string(out)
}

var trailingSpace = regexp.MustCompile(`(?m) +$`)

// screen returns all that the window shows or has scrolled past, with wrapped lines joined.
func (w *window) screen() string {
	return strings.TrimRight(trailingSpace.ReplaceAllString(w.tmux("capture-pane", "-p", "-J", "-S", "-"), ""), "\n")
}

// await returns the screen once it matches a pattern.
func (w *window) await(pattern string) string {
	w.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		screen := w.screen()
		if wanted.MatchString(screen) {
			return screen
		}
		if time.Now().After(deadline) || regexp.MustCompile(`\nexit \d+$`).MatchString(screen) {
			w.Fatalf("the screen does not match %q:\n%s", pattern, screen)
		}
	}
}

// answer types a line once the screen ends with a prompt.
func (w *window) answer(prompt, line string) {
	w.Helper()
	w.await(regexp.QuoteMeta(prompt) + "$")
	w.tmux("send-keys", "-l", line+"\r")
}

// release lets the commands go on that wait for a file.
func (w *window) release(name string) {
	w.Helper()
	if err := os.WriteFile(filepath.Join(w.dir, name), nil, 0o600); err != nil {
		w.Fatal(err)
	}
}

// finish waits for an exit code, and returns the screen, on which nothing may be left of the status line.
func (w *window) finish(code string) string {
	w.Helper()
	screen := w.await(`\nexit ` + code + `$`)
	testcmd.WantCount(w, screen, `\| task |\d done|waiting for \w+ \(`, 0)
	return screen
}
