package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sync/errgroup"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/pieces"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// A cut program comes from an archive of pieces. Its machines start with only the main piece, and link another when
// their code first calls into it. Each piece is compiled and cached like a file of its own.

// piecesAtOnce keeps the processors busy: a piece is compiled on all of them, but unpacked and validated on one, and wazero
// then waits until its machine code is on the disk.
const piecesAtOnce = 4

// CutProgram returns the program of an archive that this build has made.
func (s *Sandbox) CutProgram(name string, archive *pieces.Archive) *Program {
	sources := PieceSources(name, archive)
	p := s.Program(sources[0])
	p.archive, p.pieces = archive, []*unit{p.unit}
	for _, source := range sources[1:] {
		piece := s.newUnit(source)
		piece.main = p.unit
		p.pieces = append(p.pieces, piece)
	}
	return p
}

// PieceSources returns a source for each piece of an archive. That of the main piece has the name, and the others have
// their index after it.
func PieceSources(name string, archive *pieces.Archive) []Source {
	sources := make([]Source, archive.Count())
	for index := range sources {
		source := Source{Name: name, Sum: archive.Sum, trusted: true, archive: archive, piece: index}
		if index > 0 {
			source.Name += "/" + strconv.Itoa(index)
		}
		if wazeroIsTested() { // Otherwise they share a runtime, and so the folder of its cache.
			source.Sum += "/" + strconv.Itoa(index)
		}
		sources[index] = source
	}
	return sources
}

// readPiece is rewrite for a piece, which has been rewritten already.
func (s Source) readPiece() (code *wasmfile.Rewritten, binary []byte, err error) {
	if binary, err = s.archive.Piece(s.piece); err != nil {
		return nil, nil, err
	}
	code = &wasmfile.Rewritten{Cloneable: true, Globals: slices.Sorted(maps.Keys(s.archive.Globals)), Attached: s.piece > 0}
	code.Outline, err = wasmfile.OutlineOf(binary)
	return code, binary, err
}

// inMainRuntime compiles a piece in the runtime of the main one, which is all that wazero promises to link. With a
// version that was tested, each piece has a runtime, and so a cache entry, of its own: that works because wazero numbers
// a runtime's types in the order in which it meets them, and all pieces list the same.
func (u *unit) inMainRuntime(ctx context.Context, code *wasmfile.Rewritten, binary []byte) (*executable, error) {
	if err := u.main.load(ctx); err != nil {
		return nil, err
	}
	compiled, err := u.main.runtime.CompileModule(ctx, binary)
	if entry := u.cacheEntry(); err != nil && entry != nil {
		entry.empty() // It may be damaged, which wazero does not repair.
		compiled, err = u.main.runtime.CompileModule(ctx, binary)
	}
	if err != nil {
		// wazero keeps the machine code even if it cannot store it, and finds it when it is asked again.
		compiled, err = u.main.runtime.CompileModule(ctx, binary)
	}
	return &executable{code: code, runtime: u.main.runtime, compiled: compiled}, err
}

// storedSnapshot returns the state in which the archive was made.
func (p *Program) storedSnapshot() (*snapshot, error) {
	stored, err := newImage(p.archive.Memory, p.archive.MemorySize)
	s := &snapshot{image: stored}
	for _, name := range slices.Sorted(maps.Keys(p.archive.Globals)) {
		s.globals = append(s.globals, p.archive.Globals[name])
	}
	return s, err
}

// expectPieces has the pieces that a plugin usually runs loaded in the background.
func (p *Program) expectPieces(plugin string) {
	if _, known := p.expected.LoadOrStore(plugin, true); known {
		return
	}
	// An error is kept for whoever needs the result.
	ctx, background := context.Background(), &p.sandbox.background
	p.warm.Do(func() {
		background.start(func() { _ = p.ensureSnapshot(ctx) })
		background.queue(func() { _ = p.load(ctx) })
	})
	background.queue(func() {
		var workers errgroup.Group
		workers.SetLimit(piecesAtOnce)
		for _, index := range p.archive.Needs[fqcn.Last(plugin)] {
			if !background.isClosed() {
				workers.Go(func() error { return p.pieces[index].load(ctx) })
			}
		}
		_ = workers.Wait()
	})
}

// serveLink fills a slot of the table. The time that this takes is the engine's.
func (c *call) serveLink(stack []uint64) {
	c.poll()
	if err := c.machine.link(c.ctx, api.DecodeU32(stack[0])); err != nil {
		c.abort(stopped(err))
	}
	c.resume()
}

// link adds the piece that fills a slot. A piece has no state, so it stays when the machine is reset.
func (m *machine) link(ctx context.Context, slot uint32) error {
	p := m.program
	if p.archive == nil || p.archive.PieceOf(slot) == 0 {
		return errors.New("it called a function that does not exist")
	}
	piece := p.pieces[p.archive.PieceOf(slot)]
	if err := piece.load(ctx); err != nil {
		return fmt.Errorf("%s: %w", piece.source.Name, err)
	}
	ctx = experimental.WithImportResolver(ctx, func(string) api.Module { return m.module })
	// A piece never calls WASI, but wazero would take long to seed its own source of randomness.
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(wasiSystem{m})
	module, err := piece.runtime.InstantiateModule(ctx, piece.compiled, config)
	if err == nil {
		m.linked = append(m.linked, module)
	}
	return err
}
