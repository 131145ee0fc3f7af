package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/sandbox/wasmfile"
)

// maxIdle bounds the machines that a program keeps. An idle one holds tables, but no memory of its own.
const maxIdle = 256

var errClosed = errors.New("it has been closed")

// Source is where a program comes from.
type Source struct {
	// Name is the file's name, for the log.
	Name string
	Read func() ([]byte, error)
	// Trusted lets the file be compiled on all processors, where a fault in the compiler could not be caught.
	Trusted bool
}

// Program is one Wasm file. It is safe for concurrent use.
type Program struct {
	sandbox *Sandbox
	source  Source

	warm sync.Once
	// loaded is closed when the fields below it are set.
	loaded   chan struct{}
	err      error
	exports  map[string]wasmfile.Signature
	code     *wasmfile.Rewritten
	runtime  wazero.Runtime
	compiled wazero.CompiledModule

	// initialising admits one goroutine at a time to take the snapshot.
	initialising chan struct{}

	mu       sync.RWMutex
	snapshot *snapshot
	initErr  error
	idle     []*machine
	closed   bool
}

// Program returns a program without reading it yet.
func (s *Sandbox) Program(source Source) *Program {
	p := &Program{sandbox: s, source: source, loaded: make(chan struct{}), initialising: make(chan struct{}, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.programs = append(s.programs, p)
	return p
}

// Warm compiles the program in the background. It runs none of its code.
func (p *Program) Warm() {
	p.warm.Do(func() {
		go func() {
			defer close(p.loaded)
			began := time.Now()
			p.err = p.load()
			p.sandbox.log.Debug("loaded", "file", p.source.Name, "took", time.Since(began), "error", p.err)
		}()
	})
}

func (p *Program) load() error {
	file, err := p.source.Read()
	if err != nil {
		return err
	}
	module, err := parse(file)
	if err != nil {
		return err
	}
	if limit := p.sandbox.limits.Memory; int64(module.MemoryPages)*wasmfile.PageSize > int64(limit) {
		return fmt.Errorf("it asks for more than the %s of memory that a plugin may use", size(limit))
	}
	p.exports = module.Exports
	if p.code, err = module.Rewrite(); err != nil {
		return invalid(err)
	}
	p.runtime, p.compiled, err = p.sandbox.compile(p.code.Code, p.source.Trusted)
	p.code.Code = nil
	return err
}

// Start returns an instance with fresh state, to be called as a plugin of the given kind. Errors, and those of its
// calls, carry the plugin's name.
func (p *Program) Start(ctx context.Context, kind abi.Kind, name string, imports Imports) (*Instance, error) {
	inst := &Instance{program: p, kind: kind, name: name, imports: imports}
	p.Warm()
	select {
	case <-p.loaded:
	case <-ctx.Done():
		return nil, inst.named(stopped(ctx.Err()))
	}
	err := p.err
	if err == nil {
		err = checkEntry(p.exports, kind)
	}
	if err == nil {
		inst.machine, err = p.acquire(ctx)
	}
	if err != nil {
		return nil, inst.named(fmt.Errorf("cannot start: %w", err))
	}
	inst.entry = inst.machine.module.ExportedFunction(kind.Entry())
	return inst, nil
}

// acquire returns a machine in the state that initialisation leaves.
func (p *Program) acquire(ctx context.Context) (*machine, error) {
	if !p.code.Cloneable {
		return p.initialise(ctx)
	}
	if m := p.takeIdle(); m != nil {
		return m, nil
	}
	if err := p.ensureSnapshot(ctx); err != nil {
		return nil, err
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	if p.closed {
		return nil, errClosed
	}
	return p.clone(p.snapshot)
}

func (p *Program) takeIdle() *machine {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	m := p.idle[last]
	p.idle[last], p.idle = nil, p.idle[:last]
	return m
}

// ensureSnapshot initialises the program once. A failure is remembered, unless the caller gave up.
func (p *Program) ensureSnapshot(ctx context.Context) error {
	select {
	case p.initialising <- struct{}{}:
		defer func() { <-p.initialising }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if p.snapshot != nil || p.initErr != nil {
		return p.initErr
	}
	m, err := p.initialise(ctx)
	if err != nil {
		if ctx.Err() == nil {
			p.initErr = err
		}
		return err
	}
	defer m.close()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return errClosed
	}
	p.snapshot = m.takeSnapshot()
	return nil
}

// release takes back a machine that an instance has finished with.
func (p *Program) release(m *machine) {
	if m.reset() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.closed && len(p.idle) < maxIdle {
			p.idle = append(p.idle, m)
			return
		}
	}
	m.close()
}

// close leaves the machine code to the garbage collector, because an instance may still be running it.
func (p *Program) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for _, m := range p.idle {
		m.close()
	}
	p.idle = nil
	if p.snapshot != nil {
		p.snapshot.image.close()
	}
}
