package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// longestLoad ends the wait for a file that was made to keep the compiler busy.
const longestLoad = 5 * time.Minute

// executable is a program that is ready to be instantiated, in a runtime of its own.
type executable struct {
	code     *wasmfile.Rewritten
	outline  *wasmfile.Module
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

// Warm says that the run expects to use the program. It loads it from the cache in the background, and runs none of
// its code.
//
// It does not compile. That takes all processors, and a run that ended without needing the program would throw the
// work away, only to do it again the next time.
func (p *Program) Warm() {
	p.warm.Do(func() {
		p.expected.Store(true)
		s := p.sandbox
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.life.Err() == nil {
			s.warming.Go(p.preload)
		}
	})
}

// load waits until the program has its executable.
func (p *Program) load(ctx context.Context) error {
	select {
	case <-p.loaded:
		return p.err
	default:
	}
	p.compile.Do(func() {
		go func() {
			p.executable = p.cached()
			missing := p.executable == nil
			if missing {
				p.executable, p.err = p.fromSource()
			}
			close(p.loaded)
			if missing && p.source.Trusted {
				p.sandbox.ahead.Do(p.sandbox.compileAhead)
			}
		}()
	})
	select {
	case <-p.loaded:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(longestLoad):
		return fmt.Errorf("it has not compiled within %s", longestLoad)
	}
}

// compileAhead compiles, in the background, the other programs that the run expects, while it waits for its hosts.
// Only a run that had to compile something does this, so one that never reaches a program wastes that work once.
// Only trusted programs are taken, since compiling another cannot be stopped when the run ends.
func (s *Sandbox) compileAhead() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return
	}
	programs := slices.Clone(s.programs)
	s.warming.Go(func() {
		for _, p := range programs {
			if p.source.Trusted && p.expected.Load() && s.life.Err() == nil {
				// Close stops the compiler, and waits here for it to clear up. An error is kept for Start.
				_ = p.standIn().load(context.Background())
			}
		}
	})
}

// cacheEntry returns nil if there is no cache.
func (p *Program) cacheEntry() *cacheEntry {
	c := p.sandbox.cache()
	if c == nil {
		return nil
	}
	if p.source.Sum == "" {
		file, err := p.source.Read()
		if err != nil {
			return nil
		}
		p.source.Sum = fmt.Sprintf("%x", sha256.Sum256(file))
	}
	return c.entry(p.source.Sum)
}

// fromCache looks in the user's cache first. If the system's is for another processor, later runs so never read it.
func (p *Program) fromCache() (e *executable) {
	began, err := time.Now(), errors.New("there is no cache")
	if entry := p.cacheEntry(); entry != nil {
		e, err = entry.load()
	}
	p.sandbox.log.Debug("looked in the cache", "file", p.source.Name, "took", time.Since(began), "error", err)
	if err == nil {
		return e
	}
	return p.fromSystemCache()
}

func (p *Program) fromSystemCache() *executable {
	if !p.source.Trusted || p.source.Sum == "" {
		return nil
	}
	entry, err := p.sandbox.system.entry(p.source.Sum)
	if err == nil {
		var e *executable
		if e, err = entry.load(); err == nil {
			p.sandbox.log.Debug("found in the system cache", "file", p.source.Name)
			return e
		}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		p.sandbox.log.Info("passed over the system cache", "file", p.source.Name, "reason", err)
	}
	return nil
}

// rewrite returns the program's description, and apart from that the binary to compile, which need not be kept.
func (s Source) rewrite() (code *wasmfile.Rewritten, binary []byte, err error) {
	file, err := s.Read()
	if err != nil {
		return nil, nil, err
	}
	module, err := parse(file)
	if err != nil {
		return nil, nil, err
	}
	if code, err = module.Rewrite(); err != nil {
		return nil, nil, invalid(err)
	}
	binary, code.Code = code.Code, nil
	return code, binary, nil
}

func (s Source) withWorkers(ctx context.Context) context.Context {
	if !s.Trusted {
		return ctx
	}
	// With one worker, wazero does not stop when the context ends.
	return experimental.WithCompilationWorkers(ctx, max(2, runtime.GOMAXPROCS(0)))
}

// fromSource compiles the program. Any trouble with the cache only costs time.
func (p *Program) fromSource() (*executable, error) {
	began, log := time.Now(), p.sandbox.log
	defer func() { log.Debug("compiled", "file", p.source.Name, "took", time.Since(began)) }()
	code, binary, err := p.source.rewrite()
	if err != nil {
		return nil, err
	}
	ctx := p.source.withWorkers(p.sandbox.life)
	if entry := p.cacheEntry(); entry != nil {
		e, err := entry.fill(ctx, code, binary)
		if err != nil {
			log.Debug("could not fill the cache", "file", p.source.Name, "error", err)
		}
		if e != nil {
			return e, nil
		}
	}
	if ctx.Err() != nil {
		return nil, errClosed
	}
	return compile(ctx, "", code, binary)
}

// compile compiles binary, which is the code or its outline. With a folder, wazero keeps the machine code there.
func compile(ctx context.Context, folder string, code *wasmfile.Rewritten, binary []byte) (e *executable, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			e, err = nil, invalid(fmt.Errorf("the compiler gave up: %v", fault))
		}
	}()
	config := wazero.NewRuntimeConfig().WithCoreFeatures(coreFeatures)
	if folder != "" {
		store, err := wazero.NewCompilationCacheWithDir(folder)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(store)
	}
	e = &executable{code: code, runtime: wazero.NewRuntimeWithConfig(context.Background(), config)}
	if e.outline, err = wasmfile.Parse(code.Outline); err != nil {
		return nil, invalid(err)
	}
	if e.compiled, err = e.runtime.CompileModule(ctx, binary); err != nil {
		return nil, invalid(err)
	}
	return e, offerImports(context.Background(), e.runtime)
}
