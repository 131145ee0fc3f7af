// Command profile records which functions of the built-in plugins each one usually runs, in plugins/profile.txt.
//
// It builds a Playwarden in which each function is a piece of its own, runs each play of usual.yml with it, and reads
// from the log which pieces that loaded. Run it at the repository's root. Its arguments go to "playwarden playbook",
// and must name one Debian host with systemd that can be thrown away, since the plays change its packages and users.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/prepare"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

const (
	playbook    = "host/internal/tools/profile/usual.yml"
	pluginsPath = "host/internal/wasm/builtin/generated/" + index.PluginsFile
)

var (
	playTag     = regexp.MustCompile(`(?m)^  tags: \[?([\w, ]+)`)
	tagName     = regexp.MustCompile(`\w+`)
	loadedPiece = regexp.MustCompile(`looked in the cache: file=` + index.PluginsFile + `/(\d+)`)
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: profile -i INVENTORY")
		os.Exit(2)
	}
	if err := record(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, diag.Format(err))
		os.Exit(1)
	}
}

func record(ctx context.Context, args []string) error {
	plays, err := os.ReadFile(playbook)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "playwarden-profile-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	e, err := build(ctx, scratch)
	if err != nil {
		return err
	}
	profile := prepare.Profile{}
	for _, tags := range playTag.FindAllStringSubmatch(string(plays), -1) {
		plugins := tagName.FindAllString(tags[1], -1)
		functions, err := e.run(ctx, slices.Concat(args, []string{"--tags", plugins[0], playbook}))
		if err != nil {
			return err
		}
		for _, function := range functions {
			profile[function] = append(profile[function], plugins...)
		}
		fmt.Println(tags[1])
	}
	for function, users := range profile {
		slices.Sort(users)
		profile[function] = slices.Compact(users)
	}
	return os.WriteFile(pluginbuild.ProfileFile, []byte(profile.String()), 0o644)
}

// engine is a Playwarden that has each function in the piece after its index.
type engine struct {
	path, cache string
	functions   []wasmfile.FunctionInfo
}

func build(ctx context.Context, scratch string) (*engine, error) {
	e := &engine{path: filepath.Join(scratch, "playwarden"), cache: scratch}
	archive, err := pluginbuild.PreparePlugins(ctx, ".", func(functions []wasmfile.FunctionInfo) prepare.Layout {
		e.functions = functions
		layout := prepare.Layout{}
		for function := range functions {
			layout.PieceOf = append(layout.PieceOf, function+1)
		}
		return layout
	})
	if err != nil {
		return nil, err
	}
	archivePath, overlayPath := filepath.Join(scratch, index.PluginsFile), filepath.Join(scratch, "overlay.json")
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{pluginsPath: archivePath}})
	err = errors.Join(err, os.WriteFile(archivePath, archive, 0o600), os.WriteFile(overlayPath, overlay, 0o600))
	if err != nil {
		return nil, err
	}
	output, err := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-overlay", overlayPath, "-o", e.path, "./cmd/playwarden").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, output)
	}
	return e, nil
}

// run returns the functions that a play runs when it changes the host, and then when it need not.
func (e *engine) run(ctx context.Context, args []string) (functions []string, err error) {
	for range 2 {
		command := exec.CommandContext(ctx, e.path, append([]string{"playbook", "--log-level", "debug"}, args...)...)
		command.Env = append(os.Environ(), "XDG_CACHE_HOME="+e.cache)
		var log bytes.Buffer
		command.Stderr = &log
		output, err := command.Output()
		if err != nil {
			return nil, fmt.Errorf("%v: %w\n%s", args, err, output)
		}
		for _, match := range loadedPiece.FindAllSubmatch(log.Bytes(), -1) {
			piece, _ := strconv.Atoi(string(match[1]))
			functions = append(functions, e.functions[piece-1].Name)
		}
	}
	return functions, nil
}
