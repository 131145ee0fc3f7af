package lookups

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"

	"github.com/playwarden/playwarden/host/internal/pystr"
)

// run gives a command to the shell, in the playbook's folder.
func (c *call) run(command string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Dir, cmd.Stderr = c.playbookDir(), &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("the command %q failed: %s", command, strings.TrimSpace(err.Error()+"\n"+stderr.String()))
	}
	return string(output), nil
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
