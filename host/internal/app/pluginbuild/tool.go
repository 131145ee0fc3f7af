package pluginbuild

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// tool is a compiler's command.
type tool struct {
	program string
	env     []string
	stdin   string
	// install says how to get the toolchain.
	install string
	// lacks holds what the tool prints when a part of its toolchain is missing.
	lacks []string
}

// run returns the tool's standard output.
func (t tool) run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, t.program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(t.stdin), &stderr
	cmd.Env = append(cmd.Environ(), t.env...)
	stdout, err := cmd.Output()
	if err == nil {
		return stdout, nil
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return nil, diag.Errorf(diag.In(dir), "building this takes the %s command, which was not found", t.program).WithHint("%s", t.install)
	}
	said := cmp.Or(strings.TrimSpace(stderr.String()), strings.TrimSpace(string(stdout)), err.Error())
	problem := diag.Errorf(diag.In(dir), "%s failed:\n%s", filepath.Base(t.program), said)
	if slices.ContainsFunc(t.lacks, func(sign string) bool { return strings.Contains(said, sign) }) {
		problem = problem.WithHint("%s", t.install)
	}
	return nil, problem
}

// produce runs the tool with arguments that name a temporary file, and returns what it wrote there.
func (t tool) produce(ctx context.Context, dir string, args func(output string) []string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "playwarden-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output, err := filepath.Abs(filepath.Join(scratch, "binary.wasm"))
	if err != nil {
		return nil, err
	}
	if _, err := t.run(ctx, dir, args(output)...); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}
