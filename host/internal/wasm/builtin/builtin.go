// Package builtin holds the binaries that ship inside Playwarden: the built-in plugins and the agents.
//
// They are compressed. What a warm start needs of them is in the index and the manifests, which are not.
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

// Open returns a Wasm file without its code and data: enough to read its manifest, at no cost for the rest.
func Open(name string) (*io.SectionReader, error) {
	file, err := embedded.Open(folder + "/" + index.ManifestFile(name))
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
			file.ReadZstd = func() ([]byte, error) { return embedded.ReadFile(folder + "/" + entry.PackedFile()) }
		}
		return file
	}
	return nil
}
