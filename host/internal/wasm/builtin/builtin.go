// Package builtin holds the binaries that ship inside Playwarden: the built-in plugins and the agents.
package builtin

import (
	"embed"
	"encoding/json"
	"io"
	"sync"

	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
)

//go:generate go run ../../tools/generate ../../../..

//go:embed generated
var generated embed.FS

const folder = "generated/"

// Index lists the binaries. It is empty in a tree where they have not been generated.
var Index = sync.OnceValue(func() []index.Entry {
	var entries []index.Entry
	data, err := generated.ReadFile(folder + index.FileName)
	if err != nil || json.Unmarshal(data, &entries) != nil {
		return nil
	}
	return entries
})

// Open returns a binary in place, so that reading a part of it costs nothing for the rest.
func Open(name string) (*io.SectionReader, error) {
	file, err := generated.Open(folder + name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(file.(io.ReaderAt), 0, info.Size()), nil
}

// Read returns a copy of a binary.
func Read(name string) ([]byte, error) { return generated.ReadFile(folder + name) }

// Agent returns an agent for Linux and its SHA-256 in hex, or nil if there is none for that processor.
func Agent(goarch string, web bool) (program []byte, sum string) {
	for _, entry := range Index() {
		if entry.File == index.AgentFile(goarch, web) {
			program, _ = Read(entry.File) // It is nil if the file is missing.
			return program, entry.Sum
		}
	}
	return nil, ""
}
