package pluginbuild

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
)

const (
	generatedFolder = "host/internal/wasm/builtin/generated"
	// keptFile is the one file there that is not generated.
	keptFile = "README.md"
)

// Generate brings the built-in binaries of the repository at root up to date, and returns the names of those that
// it built. One that fails to build is left out, and does not keep the others from being built.
func Generate(ctx context.Context, root string) (built []string, err error) {
	binaries, err := plan(ctx, root)
	if err != nil {
		return nil, err
	}
	out := filepath.Join(root, generatedFolder)
	previous := readIndex(out)
	var builds errgroup.Group
	builds.SetLimit(runtime.GOMAXPROCS(0))
	for _, b := range binaries {
		if b.err == nil && !b.isFresh(out, previous) {
			builds.Go(func() error {
				b.err = b.build(ctx, root, out)
				b.rebuilt = b.err == nil
				return nil
			})
		}
	}
	_ = builds.Wait() // Each binary keeps its own error.

	var problems diag.List
	entries := []index.Entry{}
	for _, b := range binaries {
		if problems.Add(b.err); b.err == nil {
			entries = append(entries, b.Entry)
		}
		if b.rebuilt {
			built = append(built, b.File)
		}
	}
	problems.Add(checkUnique(entries))
	problems.Add(writeIndex(out, entries))
	for _, name := range strays(out, entries) {
		problems.Add(os.RemoveAll(filepath.Join(out, name)))
	}
	return built, problems.Err()
}

// Stale returns the names of the generated files that Generate would build or remove.
func Stale(ctx context.Context, root string) ([]string, error) {
	binaries, err := plan(ctx, root)
	if err != nil {
		return nil, err
	}
	out := filepath.Join(root, generatedFolder)
	previous := readIndex(out)
	var stale []string
	var entries []index.Entry
	for _, b := range binaries {
		if b.err != nil {
			return nil, b.err
		}
		if !b.isFresh(out, previous) {
			stale = append(stale, b.File)
		}
		entries = append(entries, b.Entry)
	}
	return append(stale, strays(out, entries)...), nil
}

// isFresh reports whether the binary on disk was built from today's sources. If so, it takes over its sum.
func (b *binary) isFresh(out string, previous []index.Entry) bool {
	i := slices.IndexFunc(previous, func(e index.Entry) bool { return e.File == b.File && e.Sources == b.Sources })
	if i < 0 {
		return false
	}
	content, err := os.ReadFile(filepath.Join(out, b.File))
	b.Sum = sum(content)
	return err == nil && b.Sum == previous[i].Sum
}

func (b *binary) build(ctx context.Context, root, out string) error {
	var content []byte
	var err error
	switch dir := filepath.Join(root, b.dir); {
	case b.packed != nil:
		content = b.packed
	case b.manifest != nil:
		content, err = compilePlugin(ctx, dir, b.manifest)
	default:
		content, err = b.platform.build(ctx, dir)
	}
	if err != nil {
		return err
	}
	b.Sum = sum(content)
	return atomicfile.Write(filepath.Join(out, b.File), content, fileMode)
}

func sum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// checkUnique refuses two built-in plugins that answer to one short name.
func checkUnique(entries []index.Entry) error {
	var problems diag.List
	owners := map[string]string{}
	for _, entry := range entries {
		for _, p := range entry.Plugins {
			owner := p.Name + " in " + entry.File
			for _, name := range append([]string{p.Name}, p.Aliases...) {
				short := string(p.Kind) + " " + fqcn.Last(name)
				if other, taken := owners[short]; taken && other != owner {
					problems.Add(fmt.Errorf("both %s and %s are the %s", other, owner, short))
				}
				owners[short] = owner
			}
		}
	}
	return problems.Err()
}

// readIndex returns nothing for an index that is missing or damaged, so that all is built again.
func readIndex(out string) []index.Entry {
	var entries []index.Entry
	data, err := os.ReadFile(filepath.Join(out, index.FileName))
	if err != nil || json.Unmarshal(data, &entries) != nil {
		return nil
	}
	return entries
}

func writeIndex(out string, entries []index.Entry) error {
	data, err := json.MarshalIndent(entries, "", "\t")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	path := filepath.Join(out, index.FileName)
	if old, _ := os.ReadFile(path); bytes.Equal(old, data) {
		return nil
	}
	return atomicfile.Write(path, data, fileMode)
}

// strays lists the files that no entry accounts for.
func strays(out string, entries []index.Entry) []string {
	var names []string
	files, _ := os.ReadDir(out)
	for _, file := range files {
		name := file.Name()
		if name != keptFile && name != index.FileName && !slices.ContainsFunc(entries, func(e index.Entry) bool { return e.File == name }) {
			names = append(names, name)
		}
	}
	return names
}
