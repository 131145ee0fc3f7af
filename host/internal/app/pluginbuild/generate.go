package pluginbuild

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/version"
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
//
// A binary is built if its sources have changed, or if an older Go than this one built it.
func Generate(ctx context.Context, root string) (built []string, err error) {
	g, err := survey(ctx, root)
	if err != nil {
		return nil, err
	}
	g.each(func(b *binary) error {
		if b.content != nil && !g.builtByOlderGo(b) {
			return nil
		}
		return g.build(ctx, b)
	})
	// Only now is it known which bases have changed.
	changed := map[*binary]*binary{}
	for _, b := range g.binaries {
		base := baseOf(b, g.binaries)
		if packing := packingOf(b, base, g.packer); b.rebuilt || packing != b.Packing {
			b.Packing, b.Base, changed[b] = packing, "", base
			if base != nil {
				b.Base = base.File
			}
		}
	}
	g.each(func(b *binary) error {
		if base, found := changed[b]; found {
			return b.store(g.out, base)
		}
		return nil
	})

	var problems diag.List
	entries := []index.Entry{}
	for _, b := range g.binaries {
		if b.err != nil {
			problems.Add(b.err)
			continue
		}
		entries = append(entries, b.Entry)
		if b.rebuilt {
			built = append(built, b.File)
		}
	}
	problems.Add(checkUnique(entries))
	problems.Add(writeIndex(g.out, entries))
	for _, name := range strays(g.out, entries) {
		problems.Add(os.RemoveAll(filepath.Join(g.out, name)))
	}
	return built, problems.Err()
}

// Staleness names the generated files that Generate would write or remove.
type Staleness struct {
	// Changed holds those that do not match the repository, whichever Go is installed.
	Changed []string
	// OlderGo holds those that an older Go than the installed one built. They lack its security fixes.
	OlderGo []string
}

// Stale returns what Generate would do.
func Stale(ctx context.Context, root string) (Staleness, error) {
	var stale Staleness
	g, err := survey(ctx, root)
	if err != nil {
		return stale, err
	}
	var entries []index.Entry
	for _, b := range g.binaries {
		switch {
		case b.err != nil:
			return stale, b.err
		case b.content == nil || b.Packing != packingOf(b, baseOf(b, g.binaries), g.packer):
			stale.Changed = append(stale.Changed, b.File)
		case g.builtByOlderGo(b):
			stale.OlderGo = append(stale.OlderGo, b.File)
		}
		entries = append(entries, b.Entry)
	}
	stale.Changed = append(stale.Changed, strays(g.out, entries)...)
	return stale, nil
}

// generation is the binaries that a repository calls for, and the tools at hand.
type generation struct {
	root, out         string
	toolchain, packer string
	binaries          []*binary
}

// survey plans the binaries, and loads those that were built from today's sources.
func survey(ctx context.Context, root string) (g *generation, err error) {
	g = &generation{root: root, out: filepath.Join(root, generatedFolder)}
	if g.toolchain, err = wasip1.toolchain(ctx, root); err != nil {
		return nil, err
	}
	if g.packer, err = packerVersion(ctx, root); err != nil {
		return nil, err
	}
	if g.binaries, err = plan(ctx, root, g.packer); err != nil {
		return nil, err
	}
	previous := readIndex(g.out)
	g.each(func(b *binary) error {
		i := slices.IndexFunc(previous, func(e index.Entry) bool { return e.File == b.File && e.Sources == b.Sources })
		if i < 0 {
			return nil
		}
		b.content = load(g.out, previous, previous[i])
		if b.content != nil {
			b.Entry = previous[i]
		}
		return nil
	})
	return g, nil
}

// each works on all processors through the binaries that have not failed. Each keeps its own error.
func (g *generation) each(do func(*binary) error) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, b := range g.binaries {
		if b.err == nil {
			workers.Go(func() error {
				b.err = do(b)
				return nil
			})
		}
	}
	_ = workers.Wait() // No worker returns an error.
}

func (g *generation) builtByOlderGo(b *binary) bool {
	return b.archive == nil && version.Compare(b.Toolchain, g.toolchain) < 0
}

func (g *generation) build(ctx context.Context, b *binary) error {
	var err error
	switch dir := filepath.Join(g.root, b.dir); {
	case b.archive != nil:
		b.content = b.archive
	case b.parts != nil:
		b.Toolchain = g.toolchain
		b.content, err = preparePlugins(ctx, g.root, b.parts, b.profile.LayOut)
	default:
		b.Toolchain = g.toolchain
		b.content, err = b.platform.build(ctx, dir)
	}
	if err != nil {
		return err
	}
	b.rebuilt = true
	return b.describe()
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
	known := []string{keptFile, index.FileName}
	for _, entry := range entries {
		name, _ := entry.StoredFile()
		known = append(known, name)
	}
	var names []string
	files, _ := os.ReadDir(out)
	for _, file := range files {
		if !slices.Contains(known, file.Name()) {
			names = append(names, file.Name())
		}
	}
	return names
}
