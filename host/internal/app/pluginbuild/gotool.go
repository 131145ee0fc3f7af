package pluginbuild

import (
	"context"
	"slices"
	"strings"
)

// platform is what a Go program is built for.
type platform struct{ goos, goarch, tags string }

var wasip1 = platform{goos: "wasip1", goarch: "wasm"}

// env pins each setting that could change the binary, whatever the user's own are.
func (p platform) env() []string {
	return []string{
		"GOOS=" + p.goos, "GOARCH=" + p.goarch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off",
		"GOWASM=", "GOEXPERIMENT=", "GOFLAGS=-buildvcs=false -tags=" + p.tags,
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

// build returns the binary of the main package in dir. Any more arguments follow the flags.
func (p platform) build(ctx context.Context, dir string, more ...string) ([]byte, error) {
	return p.tool().produce(ctx, dir, func(output string) []string {
		return slices.Concat([]string{"build", "-o", output}, p.flags(), more)
	})
}

// toolchain returns the version of Go that builds in dir, such as "go1.26.8". The go.mod there has a say in it.
func (p platform) toolchain(ctx context.Context, dir string) (string, error) {
	version, err := p.run(ctx, dir, "env", "GOVERSION")
	return strings.TrimSpace(string(version)), err
}

// run returns the standard output of a go command.
func (p platform) run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return p.tool().run(ctx, dir, args...)
}

func (p platform) tool() tool {
	return tool{program: "go", env: p.env(), install: "install Go from https://go.dev/dl/"}
}
