package pluginbuild

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/gowasm"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/prepare"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// ProfileFile is the repository's prepare.Profile.
const ProfileFile = pluginsFolder + "/profile.txt"

// planPlugins returns a manifest for each main package under plugins, which is a group, and then the one program that
// has the code of them all. On its own, most of each group would be Go's runtime and the SDK.
func planPlugins(ctx context.Context, root, packer string) ([]*binary, error) {
	groups, err := wasip1.mains(ctx, root, pluginsFolder)
	if err != nil || len(groups) == 0 {
		return nil, err
	}
	profile, err := os.ReadFile(filepath.Join(root, ProfileFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := &binary{Entry: index.Entry{File: index.PluginsFile}, platform: wasip1, profile: prepare.ParseProfile(string(profile))}
	all.Sources = sum([]byte(gowasm.Revision() + prepare.Revision() + packer + string(profile)))
	for _, group := range groups {
		group.File = strings.ReplaceAll(strings.TrimPrefix(group.dir, pluginsFolder+"/"), "/", "-") + ".wasm"
		code := group.Sources
		if group.err == nil {
			group.err = group.addManifest(root)
		}
		if group.err == nil {
			all.parts = append(all.parts, group)
			all.Sources = sum([]byte(all.Sources + code + group.Sources))
		}
	}
	return append(groups, all), nil
}

func (b *binary) addManifest(root string) error {
	m, err := LoadManifest(filepath.Join(root, b.dir), b.imported...)
	if err != nil {
		return err
	}
	for _, p := range m.Plugins {
		b.Plugins = append(b.Plugins, index.Plugin{Kind: p.Kind, Name: p.Name, Aliases: p.Aliases})
	}
	section, err := json.Marshal(m)
	b.archive = wasmfile.AppendCustom(wasmfile.Empty(), abi.ManifestSection, section)
	b.Sources = sum(b.archive)
	return err
}

// PreparePlugins returns what Generate stores as index.PluginsFile, but cut in another way.
func PreparePlugins(ctx context.Context, root string, layOut func([]wasmfile.FunctionInfo) prepare.Layout) ([]byte, error) {
	binaries, err := planPlugins(ctx, root, "")
	if err != nil || len(binaries) == 0 {
		return nil, cmp.Or(err, errors.New("the repository has no plugins"))
	}
	return preparePlugins(ctx, root, binaries[len(binaries)-1].parts, layOut)
}

func preparePlugins(ctx context.Context, root string, groups []*binary, layOut func([]wasmfile.FunctionInfo) prepare.Layout) ([]byte, error) {
	wasm, err := compileCombined(ctx, root, groups)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		section := group.archive[len(wasmfile.Empty()):]
		if _, err := manifest.Verify(append(wasm, section...)); err != nil {
			return nil, diag.Errorf(diag.In(filepath.Join(root, group.dir)), "the program does not match its manifest: %w", err)
		}
	}
	return prepare.Archive(ctx, wasm, layOut)
}

// mainClause also finds main_test, since Go wants the tests in a folder to agree with the rest.
var mainClause = regexp.MustCompile(`(?m)^package main`)

// compileCombined builds one program that imports the parts. A main package cannot be imported, so Go is shown an
// overlay in which they have another name. They register their plugins as they are initialised.
func compileCombined(ctx context.Context, root string, parts []*binary) ([]byte, error) {
	root, err := filepath.Abs(root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root) // The overlay's paths must be those that Go sees.
	}
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	main := []byte("package main\n\n")
	for _, part := range parts {
		main = fmt.Appendf(main, "import _ %q\n", part.importPath)
		paths, err := filesEnding(filepath.Join(root, part.dir), ".go")
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files[path] = mainClause.ReplaceAll(source, []byte("package part"))
		}
	}
	const mainFolder = pluginsFolder + "/combined"
	files[filepath.Join(root, mainFolder, "main.go")] = append(main, "\nfunc main() {}\n"...)

	scratch, err := os.MkdirTemp("", "playwarden-overlay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	overlay, err := writeOverlay(scratch, files)
	if err != nil {
		return nil, err
	}
	// Without -s, the functions keep their names.
	wasm, err := wasip1.build(ctx, root, "-ldflags=-w -buildid=", "-overlay", overlay, "./"+mainFolder)
	if err != nil {
		return nil, err
	}
	return tidyGo(ctx, root, wasm)
}

// writeOverlay writes files into dir, and returns the argument for "go build -overlay" that shows them at their paths.
func writeOverlay(dir string, files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for path, content := range files {
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		if err := os.WriteFile(replace[path], content, fileMode); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	overlay := filepath.Join(dir, "overlay.json")
	return overlay, os.WriteFile(overlay, data, fileMode)
}
