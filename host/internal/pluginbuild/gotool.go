package pluginbuild

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/diag"
)

// platform is what a Go program is built for.
type platform struct{ goos, goarch string }

var wasip1 = platform{"wasip1", "wasm"}

// env pins each setting that could change the binary, whatever the user's own are.
func (p platform) env() []string {
	return []string{
		"GOOS=" + p.goos, "GOARCH=" + p.goarch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off",
		"GOWASM=", "GOEXPERIMENT=", "GOFLAGS=-buildvcs=false",
	}
}

// flags make a build reproducible to the byte.
func (p platform) flags() []string {
	flags := []string{"-trimpath", "-ldflags=-s -w -buildid="}
	if p == wasip1 {
		flags = append(flags, "-buildmode=c-shared")
	}
	return flags
}

// build returns the binary of the main package in dir.
func (p platform) build(ctx context.Context, dir string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "playwarden-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "binary")
	if _, err := p.run(ctx, dir, append([]string{"build", "-o", output}, p.flags()...)...); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// run returns the standard output of a go command.
func (p platform) run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), p.env()...)
	stdout, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, diag.Errorf(diag.In(dir), "building this takes the go command, which is not on PATH").
			WithHint("install Go from https://go.dev/dl/")
	case err != nil:
		return nil, diag.Errorf(diag.In(dir), "go %s failed:\n%s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return stdout, nil
}
