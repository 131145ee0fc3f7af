// Package builtin holds the binaries that ship inside Playwarden: the built-in plugins and the agents.
//
// They are compressed. The index and the manifests are not, so finding a plugin or an agent unpacks nothing.
package builtin

import (
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/playwarden/playwarden/host/internal/target/agent/agentfile"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/packed"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/pieces"
)

//go:generate go run ../../tools/generate ../../../..

//go:embed generated
var embedded embed.FS

const folder = "generated"

// Index lists the binaries. It is empty in a tree where they have not been generated.
var Index = sync.OnceValue(func() []index.Entry {
	var entries []index.Entry
	data, err := embedded.ReadFile(folder + "/" + index.FileName)
	if err != nil || json.Unmarshal(data, &entries) != nil {
		return nil
	}
	return entries
})

// Open returns a Wasm file with nothing but the manifest of a group of plugins.
func Open(group string) (*io.SectionReader, error) { return open(index.ManifestFile(group)) }

// Plugins returns the code of all the plugins.
var Plugins = sync.OnceValues(func() (*pieces.Archive, error) {
	file, err := open(index.PluginsFile)
	if err != nil {
		return nil, err
	}
	return pieces.Open(file)
})

func open(name string) (*io.SectionReader, error) {
	file, err := embedded.Open(folder + "/" + name)
	if err != nil {
		return nil, notGenerated(err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(file.(io.ReaderAt), 0, info.Size()), nil
}

// Read unpacks a binary, which takes some tens of milliseconds.
func Read(name string) ([]byte, error) {
	files, err := fs.Sub(embedded, folder)
	if err != nil {
		return nil, err
	}
	content, err := packed.Read(files, Index(), name)
	if err != nil {
		return nil, notGenerated(err)
	}
	return content, nil
}

func notGenerated(err error) error {
	return fmt.Errorf("%w; run go generate ./... and build Playwarden again", err)
}

// Agent returns an agent for Linux, or nil if there is none for that processor. It unpacks nothing.
func Agent(goarch string, web bool) *agentfile.File {
	for _, entry := range Index() {
		if entry.File != index.AgentFile(goarch, web) {
			continue
		}
		file := &agentfile.File{
			Sum: entry.Sum, Greeting: entry.Greeting, Size: entry.Size,
			Read: func() ([]byte, error) { return Read(entry.File) },
		}
		if entry.Base == "" {
			stored, _ := entry.StoredFile()
			file.ReadZstd = func() ([]byte, error) { return embedded.ReadFile(folder + "/" + stored) }
		}
		return file
	}
	return nil
}
