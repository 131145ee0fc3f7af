package pluginbuild

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/packed"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// commonBase is the base of each Wasm file that bases does not name. It has little besides what all modules need.
const commonBase = "modules-commands.wasm"

// bases names the binary that each is compressed against. Unpacking a file unpacks its base too, so what most runs need
// has the shortest chain. The plain agents have none, which lets them be sent to a target as they are stored.
var bases = map[string]string{
	"core.wasm":                    "",
	commonBase:                     "core.wasm",
	combinedFile:                   "modules-files.wasm",
	"modules-network.wasm":         "modules-files.wasm", // Both have the tables of the character sets.
	index.AgentFile("amd64", true): index.AgentFile("amd64", false),
	index.AgentFile("arm64", true): index.AgentFile("arm64", false),
}

// baseOf returns nil if a binary has no base, or if that is missing or failed to build.
func baseOf(b *binary, all []*binary) *binary {
	name, listed := bases[b.File]
	if !listed && b.manifest != nil {
		name = commonBase
	}
	i := slices.IndexFunc(all, func(other *binary) bool { return other.File == name && other.err == nil })
	if i < 0 {
		return nil
	}
	return all[i]
}

// packerVersion returns the version of the compressor that the repository requires.
func packerVersion(ctx context.Context, root string) (string, error) {
	version, err := wasip1.run(ctx, root, "list", "-m", "-e", "-f", "{{.Version}}", packed.Library)
	return strings.TrimSpace(string(version)), err
}

// describe fills in what the index says of a binary's content.
func (b *binary) describe() error {
	b.Sum, b.Size = sum(b.content), len(b.content)
	if b.platform.goos != "linux" {
		return nil
	}
	var err error
	b.Greeting, err = protocol.Greeting(bytes.NewReader(b.content))
	return err
}

// packingOf returns a digest of all that a binary's stored bytes depend on.
func packingOf(b, base *binary, packer string) string {
	baseSum := ""
	if base != nil {
		baseSum = base.File + base.Sum
	}
	return sum([]byte(b.Sum + baseSum + packer))
}

// store writes a binary's files.
func (b *binary) store(out string, base *binary) error {
	var dictionary []byte
	if base != nil {
		dictionary = base.content
	}
	frame, err := packed.Pack(b.content, dictionary)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(out, b.PackedFile()), frame, fileMode); err != nil {
		return err
	}
	if b.manifest == nil {
		return nil
	}
	manifestOnly, err := onlyManifest(b.content)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(out, index.ManifestFile(b.File)), manifestOnly, fileMode)
}

// load returns the content of a stored binary, or nil if one of its files is missing or damaged.
func load(out string, entries []index.Entry, entry index.Entry) []byte {
	content, err := packed.Read(os.DirFS(out), entries, entry.File)
	if err != nil || sum(content) != entry.Sum {
		return nil
	}
	if len(entry.Plugins) > 0 {
		want, _ := onlyManifest(content)
		got, err := os.ReadFile(filepath.Join(out, index.ManifestFile(entry.File)))
		if err != nil || !bytes.Equal(got, want) {
			return nil
		}
	}
	return content
}

func onlyManifest(wasm []byte) ([]byte, error) {
	section, err := wasmfile.Custom(bytes.NewReader(wasm), abi.ManifestSection)
	return wasmfile.AppendCustom(wasmfile.Empty(), abi.ManifestSection, section), err
}
