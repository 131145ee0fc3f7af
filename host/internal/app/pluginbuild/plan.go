package pluginbuild

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/prepare"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
)

const (
	pluginsFolder = "plugins"
	agentFolder   = "host/internal/target/agent/cmd/agent"
)

// noWeb is the build tag that leaves HTTP out of the agent.
const noWeb = "noweb"

var agentPlatforms = []platform{{"linux", "amd64", noWeb}, {"linux", "arm64", noWeb}, {"linux", "amd64", ""}, {"linux", "arm64", ""}}

// binary is a file to generate.
type binary struct {
	index.Entry
	// dir is the main package's folder, relative to the repository.
	dir, importPath string
	// parts are the groups whose code is in index.PluginsFile, and profile says how that is cut.
	parts   []*binary
	profile prepare.Profile
	// imported holds the folders of the packages under plugins that it imports. Their manifests count as its own.
	imported []string
	platform platform
	// archive is the content of a file that needs no compiler.
	archive []byte

	// content is nil until the binary has been built, or found fresh.
	content []byte
	rebuilt bool
	err     error
}

// goPackage is what `go list` says of a package.
type goPackage struct {
	ImportPath, Name, Dir       string
	Standard, DepOnly           bool
	Deps                        []string
	GoFiles, SFiles, EmbedFiles []string
	Module                      *goModule
}

type goModule struct {
	Main                     bool
	Path, Version, GoVersion string
}

// plan lists the binaries that the repository's sources call for: the plugins, the agents, and the archive of SDKs.
func plan(ctx context.Context, root, packer string) ([]*binary, error) {
	binaries, err := planPlugins(ctx, root, packer)
	if err != nil {
		return nil, err
	}
	for _, p := range agentPlatforms {
		agents, err := p.mains(ctx, root, agentFolder)
		if err != nil {
			return nil, err
		}
		for _, b := range agents {
			b.File = index.AgentFile(p.goarch, p.tags != noWeb)
		}
		binaries = append(binaries, agents...)
	}
	if _, err := os.Stat(filepath.Join(root, sdkFolder)); err == nil {
		b := &binary{Entry: index.Entry{File: index.SDKFile}}
		b.archive, b.err = packSDKs(os.DirFS(root))
		b.Sources = sum(b.archive)
		binaries = append(binaries, b)
	}
	return binaries, nil
}

// mains returns a binary, with the digest of its code, for each main package in and under a folder that may be missing.
func (p platform) mains(ctx context.Context, root, folder string) ([]*binary, error) {
	if _, err := os.Stat(filepath.Join(root, folder)); os.IsNotExist(err) {
		return nil, nil
	}
	listing, err := p.run(ctx, root, "list", "-e", "-deps",
		"-json=ImportPath,Name,Dir,Standard,DepOnly,Deps,GoFiles,SFiles,EmbedFiles,Module", "./"+folder+"/...")
	if err != nil {
		return nil, err
	}
	packages := map[string]*goPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var pkg goPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		packages[pkg.ImportPath] = &pkg
	}
	var binaries []*binary
	for _, path := range slices.Sorted(maps.Keys(packages)) {
		if pkg := packages[path]; pkg.Name == "main" && !pkg.DepOnly && pkg.Module != nil {
			b := &binary{dir: strings.TrimPrefix(path, pkg.Module.Path+"/"), importPath: path, platform: p}
			b.Sources, b.err = p.digest(pkg, packages)
			for _, dependency := range pkg.Deps {
				if dir, ok := strings.CutPrefix(dependency, pkg.Module.Path+"/"+pluginsFolder+"/"); ok {
					b.imported = append(b.imported, filepath.Join(root, pluginsFolder, dir))
				}
			}
			binaries = append(binaries, b)
		}
	}
	return binaries, nil
}

// digest covers the build's settings, the repository's files that go into a program, and the versions of its
// libraries. It leaves out the standard library and all paths, so that it is the same on every machine.
func (p platform) digest(main *goPackage, packages map[string]*goPackage) (string, error) {
	digest := sha256.New()
	fmt.Fprintln(digest, p.env(), p.flags(), main.Module.GoVersion)
	for _, path := range append([]string{main.ImportPath}, main.Deps...) {
		switch pkg := packages[path]; {
		case pkg == nil || pkg.Standard || pkg.Module == nil:
		case !pkg.Module.Main:
			fmt.Fprintln(digest, path, pkg.Module.Version)
		default:
			if err := pkg.digestFiles(digest); err != nil {
				return "", err
			}
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), nil
}

func (pkg *goPackage) digestFiles(digest io.Writer) error {
	for _, name := range slices.Concat(pkg.GoFiles, pkg.SFiles, pkg.EmbedFiles) {
		content, err := os.ReadFile(filepath.Join(pkg.Dir, name))
		if err != nil {
			return err
		}
		fmt.Fprintln(digest, pkg.ImportPath, name, sum(content))
	}
	return nil
}
