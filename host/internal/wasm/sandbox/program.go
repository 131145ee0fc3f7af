package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/abi"
)

// maxIdle bounds the machines that a program keeps. An idle one holds its tables and a little memory.
const maxIdle = 64

var errClosed = errors.New("it has been closed")

// Source is where a program comes from.
type Source struct {
	// Name is the file's name, for the log.
	Name string
	Read func() ([]byte, error)
	// Sum is the file's SHA-256 in hex, if it is known. A program in the cache is then not read at all.
	Sum string
	// Size is the file's length. Only a combined program and its parts need it.
	Size int
	// Trusted lets the file be compiled on all processors, where a fault in the compiler could not be caught, and has
	// it looked for in the system cache.
	Trusted bool
}

// Program is one Wasm file. It is safe for concurrent use.
type Program struct {
	sandbox *Sandbox
	source  Source

	// cached gives nil for a program that is not in the cache.
	cached        func() *executable
	warm, compile sync.Once
	// loaded is closed when executable or err is set.
	loaded chan struct{}
	*executable
	err error

	// combined is the program that has this one's plugins too, if any, and chosen the one that they start from.
	combined *Program
	chosen   atomic.Pointer[Program]
	// expected says that the run will probably start one of its plugins.
	expected atomic.Bool
	// partsMu guards parts and inUse, which only a combined program has.
	partsMu sync.Mutex
	parts   []*Program
	inUse   bool

	// trapPlaces holds, for the text of each trap, a function that gives its source lines.
	trapPlaces sync.Map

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
	p.cached = sync.OnceValue(p.fromCache)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.programs = append(s.programs, p)
	return p
}

// Start returns an instance with fresh state, to be called as a plugin of the given kind. Errors, and those of its
// calls, carry the plugin's name.
func (p *Program) Start(ctx context.Context, kind abi.Kind, name string, imports Imports) (*Instance, error) {
	p = p.standIn()
	inst := &Instance{program: p, kind: kind, name: name, imports: imports}
	err := p.load(ctx)
	if err == nil {
		err = checkEntry(p.outline.Exports, kind)
	}
	if err == nil {
		inst.machine, err = p.acquire(ctx)
	}
	if err != nil {
		return nil, inst.named(fmt.Errorf("cannot start: %w", err))
	}
	// Other kinds may last as long as the run, and modules cannot go on without them.
	inst.account = p.sandbox.budget.open(ctx, kind == abi.KindModule)
	entry := kind.Entry()
	if inst.command = isCommand(p.outline.Exports); inst.command {
		entry = commandExport
	}
	inst.entry = inst.machine.function(entry)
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
