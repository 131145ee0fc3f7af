//go:build slow

package terminal

import (
	"bufio"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

const playLocally = "playwarden playbook -c local -i alpha,beta,gamma "

func TestStatusLine(t *testing.T) {
	t.Parallel()
	w := openWindow(t, playLocally+"--stream waits.yml")
	w.await(`\[alpha\] begun`)
	w.await(`\n\d:\d\d \| task 1: Wait 待つ for a gate \| 0/3 done \| waiting for \w+ \(\d:\d\d\), \w+, \w+$`)
	w.release("alpha")
	w.await(`changed: \[alpha\]\n(.*\n)*.* 1/3 done \| waiting for (beta|gamma) \(\d:\d\d\), (beta|gamma)$`)
	w.release("beta")
	w.await(`2/3 done \| waiting for gamma \(\d:\d\d\)$`)
	w.tmux("resize-window", "-x", "60")
	w.await(`\n\d:\d\d \| task 1: Wait\.\. \| 2/3 done \| waiting for gamma \(\d:\d\d\)$`)
	w.release("gamma")
	screen := w.finish("0")
	testcmd.WantCount(t, screen, `(?m)^\[\w+\] (begun|ended)$`, 6)
	testcmd.WantCount(t, screen, `(?m)^changed: \[\w+\]$`, 6)
	testcmd.WantCount(t, screen, `(?m)^\[WARNING\]: chdir, creates and removes have no effect`, 1)
	testcmd.WantCount(t, screen, `(?m)^\w+ +: ok=2 `, 3)
}

func TestStatusLineAfterInterrupts(t *testing.T) {
	t.Parallel()
	w := openWindow(t, playLocally+"waits.yml")
	w.await(`0/3 done \| waiting for .*, .*, .*$`)
	w.tmux("send-keys", "C-c")
	w.await(`\n\[WARNING\]: interrupted.*\n.*0/3 done.*$`)
	w.tmux("send-keys", "C-c")
	w.finish("99")
}

// Each run lasts until the one with a status line has shown it for a second.
func TestWhereTheStatusLineIsOff(t *testing.T) {
	t.Parallel()
	dir, env := terminalProject(t)
	start := func(setting string) *bufio.Reader {
		command := exec.Command("sh", "-c", playLocally+"--stream -l alpha waits.yml")
		command.Dir, command.Env = dir, slices.Concat(env, []string{"TERM=xterm", "NO_COLOR=1", setting})
		terminal, err := pty.Start(command)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { terminal.Close(); _ = command.Wait() })
		return bufio.NewReader(terminal)
	}
	readPast := func(in *bufio.Reader, text string) (read string) {
		for !strings.Contains(read, text) {
			more, err := in.ReadString('\r')
			if read += more; err != nil {
				t.Fatalf("%q did not come: %v\n%q", text, err, read)
			}
		}
		return read
	}
	off, shown := map[string]*bufio.Reader{}, map[string]string{}
	for _, setting := range []string{"TERM=dumb", "PLAYWARDEN_STATUS_LINE=false", "AWX_ISOLATED_DATA_DIR=" + dir} {
		off[setting] = start(setting)
		shown[setting] = readPast(off[setting], "begun")
	}
	on := start("PLAYWARDEN_STATUS_LINE=true")
	testcmd.WantCount(t, readPast(on, "waiting for alpha"), `\x1b\[[\d;]*m`, 0)
	(&window{t, dir}).release("alpha")
	for setting, in := range off {
		rest, _ := io.ReadAll(in) // A terminal ends with an error.
		if all := shown[setting] + string(rest); strings.Contains(all, "\x1b") || !strings.Contains(all, "ok=2") {
			t.Errorf("with %s, the terminal got %q", setting, all)
		}
	}
	readPast(on, "ok=2")
}

func TestQuestions(t *testing.T) {
	t.Parallel()
	w := openWindow(t, playLocally+"-l alpha --step questions.yml")
	w.answer("Colour [red]:", "")
	w.answer("\nToken:", "first-try")
	w.answer("confirm Token:", "other-try")
	w.answer("differ.\nToken:", "hush hush")
	w.answer("differ.\nToken:\nconfirm Token:", "hush hush")
	w.answer("Wait (N)o/(y)es/(c)ontinue:", "y")
	w.await(`waiting for alpha.*$`)
	w.release("alpha")
	w.answer("Ask (N)o/(y)es/(c)ontinue:", "c")
	w.answer("[Ask]\nName:", "Zoë")
	w.answer("PIN (output is hidden):", "90210")
	w.answer("(debug)>", "task_vars['fixed'] = true")
	w.answer("= true\n[alpha] TASK: Check (debug)>", "r")
	screen := w.finish("0")
	testcmd.WantCount(t, screen, `first-try|other-try|hush|90210`, 0)
	testcmd.WantCount(t, screen, `\nName:\nZoë\nok: \[alpha\]\n`, 1)
	testcmd.WantCount(t, screen, `failed=0`, 1)
}

func TestInterruptedQuestion(t *testing.T) {
	t.Parallel()
	w := openWindow(t, playLocally+"questions.yml 2>log")
	w.answer("Colour [red]:", "blue")
	w.await(`Token:$`)
	w.tmux("send-keys", "C-c")
	w.finish("99")
}

func TestPasswordsAndLiveOutputOverSSH(t *testing.T) {
	t.Parallel()
	machine := testcmd.Lab(t, "scratch-machine") + " sh " + testcmd.Path("testdata/lab/with-sshd")
	w := openWindow(t, machine+" playwarden playbook -i 127.0.0.1, -u guest -k -K --ask-vault-pass --stream remote.yml")
	w.answer("SSH password:", "open sesame")
	w.answer("[defaults to SSH password]:", "")
	w.answer("Vault password:", "vault key")
	w.answer("Trust it (yes/no)?", "yes")
	for _, module := range []string{"shell", "script", "raw"} {
		w.await(`\[127.0.0.1\] ` + module + ` as root\n(.*\n)*.*waiting for 127.0.0.1.*$`)
		w.release(module)
	}
	screen := w.finish("0")
	testcmd.WantCount(t, screen, `sesame|vault key`, 0)
	testcmd.WantCount(t, screen, `(?m)^\[127.0.0.1\] (\(stderr\) )?from the vault, and \*{8}$`, 3)
}
