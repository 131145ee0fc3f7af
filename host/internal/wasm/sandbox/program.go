package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/pieces"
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

	// trusted lets the code be compiled on all processors, where a fault in the compiler could not be caught, and has
	// it looked for in the system cache.
	trusted bool
	// archive and piece take the place of Read in a cut program.
	archive *pieces.Archive
	piece   int
}

// Program is one Wasm file. It is safe for concurrent use.
type Program struct {
	*unit
	warm sync.Once

	// Only a cut program has these. expected holds the names of the plugins whose pieces have been asked for.
	archive  *pieces.Archive
	pieces   []*unit
	expected sync.Map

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
	p := &Program{unit: s.newUnit(source), initialising: make(chan struct{}, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.programs = append(s.programs, p)
	return p
}

// Warm says that the run expects to start a plugin, and prepares for that in the background. It runs none of its code.
//
// A whole file is only loaded from the cache. Compiling it cannot be stopped, and a run that ended without needing it
// would throw the work away, only to do it again the next time.
func (p *Program) Warm(plugin string) {
	if p.archive != nil {
		p.expectPieces(plugin)
		return
	}
	p.warm.Do(func() { p.sandbox.background.start(func() { p.cached() }) })
}

// Start returns an instance with fresh state, to be called as a plugin of the given kind. Errors, and those of its
// calls, carry the plugin's name.
func (p *Program) Start(ctx context.Context, kind abi.Kind, name string, imports Imports) (*Instance, error) {
	if p.archive != nil {
		p.expectPieces(name)
	}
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
	s, err := p.makeSnapshot(ctx)
	if err != nil {
		if ctx.Err() == nil {
			p.initErr = err
		}
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		s.image.close()
		return errClosed
	}
	p.snapshot = s
	return nil
}

func (p *Program) makeSnapshot(ctx context.Context) (*snapshot, error) {
	if p.archive != nil {
		return p.storedSnapshot()
	}
	m, err := p.initialise(ctx)
	if err != nil {
		return nil, err
	}
	defer m.close()
	return m.takeSnapshot()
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
