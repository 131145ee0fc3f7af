package lookups

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

// run gives a command to the shell, in the playbook's folder.
func (c *call) run(command string) (string, error) {
	var stderr bounded.Remarks
	cmd := c.shell(command)
	cmd.Dir, cmd.Stderr = c.playbookDir(), &stderr
	output, err := bounded.Output(cmd)
	if err != nil {
		return "", fmt.Errorf("the command %q failed: %s", command, strings.TrimSpace(err.Error()+"\n"+stderr.String()))
	}
	return string(output), nil
}

// shell prepares a command, which keeps the operator's terminal because it may ask for a passphrase. During a run it
// must therefore sit out the first Ctrl-C by itself, and is killed when the run is stopped.
func (c *call) shell(command string) *exec.Cmd {
	if c.Running == nil || c.Running() == nil {
		return exec.Command("/bin/sh", "-c", command)
	}
	cmd := exec.CommandContext(c.Running(), "/bin/sh", "-c", "trap '' INT; "+command)
	cmd.Cancel = func() error { return bounded.KillFamily(cmd.Process.Pid) }
	return cmd
}

func pipe(c *call) ([]any, error) {
	return c.eachText(func(command string) ([]any, error) {
		output, err := c.run(command)
		return []any{strings.TrimRightFunc(output, pystr.IsSpace)}, err
	})
}

func lines(c *call) ([]any, error) {
	return c.eachText(func(command string) ([]any, error) {
		output, err := c.run(command)
		return splitLines(output), err
	})
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// splitLines splits as Python splits bytes: at LF, CRLF and CR only.
func splitLines(text string) (all []any) {
	for line := range strings.Lines(lineEndings.Replace(text)) {
		all = append(all, strings.TrimSuffix(line, "\n"))
	}
	return all
}
