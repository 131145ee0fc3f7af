package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// initializeExport is how a WASI reactor sets itself up.
const initializeExport = "_initialize"

// machine is a wazero module with its memory. One instance uses it at a time.
type machine struct {
	program    *Program
	module     api.Module
	memory     *linearMemory
	globals    []wasmfile.Global
	exceptions *wasmfile.Exceptions
	// linked holds the pieces of a cut program that it has needed.
	linked []api.Module
	// origin is what reset goes back to. It is nil in a machine that was initialised instead of cloned.
	origin *snapshot
	// spoiled says that the machine may have state that reset does not reach.
	spoiled bool
	// call is the call in progress.
	call *call
	// entry is the function that was last asked for. It owns a stack, which the next instance need not grow again.
	entryName string
	entry     api.Function
}

func (m *machine) function(name string) api.Function {
	if m.entryName != name {
		m.entryName, m.entry = name, m.module.ExportedFunction(name)
	}
	return m.entry
}

// snapshot is the state of an initialised program.
type snapshot struct {
	image   *image
	globals []uint64
}

// instantiate runs no guest code: the rewriter has left the module none to run.
func (p *Program) instantiate(from *image) (*machine, error) {
	limit := p.sandbox.limits.Memory
	if int64(p.outline.MemoryPages)*wasmfile.PageSize > int64(limit) || len(from.bytes) > limit {
		return nil, fmt.Errorf("it asks for more than the %s of memory that a plugin may use", size(limit))
	}
	m := &machine{program: p, memory: &linearMemory{backing: from.open(limit), limit: limit, initial: len(from.bytes)}}
	m.memory.beforeGrowth = m.beforeGrowth
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return m.memory })
	ctx := experimental.WithMemoryAllocator(context.Background(), allocator)
	module, err := p.runtime.InstantiateModule(ctx, p.compiled, m.wasiConfig())
	if err != nil {
		m.memory.Free()
		return nil, fmt.Errorf("it does not fit the engine: %w", err)
	}
	m.module = module
	global := func(name string) wasmfile.Global { return module.ExportedGlobal(name).(api.MutableGlobal) }
	for _, name := range p.code.Globals {
		m.globals = append(m.globals, global(name))
	}
	m.exceptions = p.code.Exceptions.Bind(global)
	return m, nil
}

// beforeGrowth charges a call for its growth. The memory that an instance starts with is mostly shared, and is free.
func (m *machine) beforeGrowth(bytes int) {
	if m.call != nil && m.call.account != nil {
		m.call.waitForRoom(bytes)
	}
}

// initialise makes a machine the long way, by running the program's own set-up.
func (p *Program) initialise(ctx context.Context) (*machine, error) {
	m, err := p.instantiate(&image{})
	if err != nil {
		return nil, err
	}
	m.module.Memory().Write(0, p.code.Data)
	for _, name := range []string{wasmfile.StartExport, initializeExport} {
		function := m.module.ExportedFunction(name)
		if function == nil {
			continue
		}
		c := &call{machine: m, sandbox: p.sandbox, name: p.source.Name}
		if err := c.run(ctx, function); err != nil {
			m.close()
			return nil, fmt.Errorf("while setting itself up, it %w", err)
		}
	}
	return m, nil
}

func (m *machine) takeSnapshot() (*snapshot, error) {
	memory := m.module.Memory()
	content, _ := memory.Read(0, memory.Size())
	taken, err := newImage(func() io.Reader { return bytes.NewReader(content) }, len(content))
	s := &snapshot{image: taken}
	for _, global := range m.globals {
		s.globals = append(s.globals, global.Get())
	}
	return s, err
}

func (p *Program) clone(s *snapshot) (*machine, error) {
	m, err := p.instantiate(s.image)
	if err != nil {
		return nil, err
	}
	m.origin = s
	m.restoreGlobals()
	return m, nil
}

func (m *machine) restoreGlobals() {
	for i, global := range m.globals {
		global.Set(m.origin.globals[i])
	}
}

// reset takes the machine back to its snapshot, and reports whether that worked.
func (m *machine) reset() bool {
	if m.origin == nil || m.spoiled || !m.memory.rewind(m.module.Memory()) {
		return false
	}
	m.restoreGlobals()
	return true
}

func (m *machine) close() {
	for _, module := range append(m.linked, m.module) {
		_ = module.Close(context.Background()) // It has no files that could fail to close.
	}
	m.memory.Free()
}
