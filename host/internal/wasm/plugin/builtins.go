package plugin

import (
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// builtinPlugin is a plugin that is known from the index. Its manifest is read when it is first found.
type builtinPlugin struct {
	// place is the plugin's place in the file's manifest.
	place int
	file  func() []*Plugin
}

func (b *builtinPlugin) load() (*Plugin, bool) {
	if b == nil || b.place >= len(b.file()) {
		return nil, false
	}
	return b.file()[b.place], true
}

// builtinNames holds each name that a built-in plugin answers to.
var builtinNames = sync.OnceValue(func() map[key]bool {
	names := map[key]bool{}
	for _, entry := range builtin.Index() {
		for _, p := range entry.Plugins {
			for _, name := range spellings(p.Name, p.Aliases) {
				names[key{p.Kind, name}] = true
			}
		}
	}
	return names
})

func (r *Registry) indexBuiltins() map[key]*builtinPlugin {
	programs := r.builtinPrograms()
	byName := map[key]*builtinPlugin{}
	for _, entry := range builtin.Index() {
		file := sync.OnceValue(func() []*Plugin {
			plugins, err := openBuiltin(entry.File, programs[entry.File])
			if err != nil {
				r.warn.At(diag.Pos{}, "the built-in file %s is damaged: %v", entry.File, err)
			}
			return plugins
		})
		for place, p := range entry.Plugins {
			b := &builtinPlugin{place, file}
			for _, name := range spellings(p.Name, p.Aliases) {
				byName[key{p.Kind, name}] = b
			}
		}
	}
	return byName
}

// builtinPrograms returns a program for each Wasm file, by its name.
func (r *Registry) builtinPrograms() map[string]*sandbox.Program {
	programs := map[string]*sandbox.Program{}
	for _, entry := range builtin.Index() {
		if entry.IsWasm() {
			programs[entry.File] = r.sandbox.Program(builtinSource(entry))
		}
	}
	for _, entry := range builtin.Index() {
		for _, name := range entry.Parts {
			if part := programs[name]; part != nil {
				programs[entry.File].Combine(part)
			}
		}
	}
	return programs
}

func builtinSource(entry index.Entry) sandbox.Source {
	read := func() ([]byte, error) { return builtin.Read(entry.File) }
	return sandbox.Source{Name: entry.File, Read: read, Sum: entry.Sum, Size: entry.Size, Trusted: true}
}

func openBuiltin(name string, program *sandbox.Program) ([]*Plugin, error) {
	source, err := builtin.Open(name)
	if err != nil {
		return nil, err
	}
	m, err := manifest.Read(source)
	if err != nil {
		return nil, err
	}
	plugins := make([]*Plugin, len(m.Plugins))
	for i := range m.Plugins {
		plugins[i] = &Plugin{Spec: &m.Plugins[i], Builtin: true, Path: name, program: program, trust: wholeTrust}
	}
	return plugins, nil
}
