package pluginbuild

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/packed"
)

// bases names the binary that each is compressed against. The plain agents have none, which lets them be sent to a target
// as they are stored.
var bases = map[string]string{
	index.AgentFile("amd64", true): index.AgentFile("amd64", false),
	index.AgentFile("arm64", true): index.AgentFile("arm64", false),
}

// baseOf returns nil if a binary has no base, or if that is missing or failed to build.
func baseOf(b *binary, all []*binary) *binary {
	i := slices.IndexFunc(all, func(other *binary) bool { return other.File == bases[b.File] && other.err == nil })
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

// store writes a binary's file.
func (b *binary) store(out string, base *binary) error {
	name, isPacked := b.StoredFile()
	if !isPacked {
		return atomicfile.Write(filepath.Join(out, name), b.content, fileMode)
	}
	var dictionary []byte
	if base != nil {
		dictionary = base.content
	}
	frame, err := packed.Pack(b.content, dictionary)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(out, name), frame, fileMode)
}

// load returns the content of a stored binary, or nil if its file is missing or damaged.
func load(out string, entries []index.Entry, entry index.Entry) []byte {
	content, err := packed.Read(os.DirFS(out), entries, entry.File)
	if err != nil || sum(content) != entry.Sum {
		return nil
	}
	return content
}
