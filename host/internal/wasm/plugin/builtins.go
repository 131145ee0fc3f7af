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
	program := sync.OnceValues(r.builtinProgram)
	byName := map[key]*builtinPlugin{}
	for _, entry := range builtin.Index() {
		file := sync.OnceValue(func() []*Plugin {
			plugins, err := openBuiltin(entry.File, program)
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

// builtinProgram returns the one program that has all the built-in plugins.
func (r *Registry) builtinProgram() (*sandbox.Program, error) {
	archive, err := builtin.Plugins()
	if err != nil {
		return nil, err
	}
	return r.sandbox.CutProgram(index.PluginsFile, archive), nil
}

func openBuiltin(name string, openProgram func() (*sandbox.Program, error)) ([]*Plugin, error) {
	program, err := openProgram()
	if err != nil {
		return nil, err
	}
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
