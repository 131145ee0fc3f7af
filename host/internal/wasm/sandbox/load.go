package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// longestLoad ends the wait for a file that was made to keep the compiler busy.
const longestLoad = 5 * time.Minute

// executable is code that is ready to be instantiated, in a runtime of its own. An attached piece has no outline.
type executable struct {
	code     *wasmfile.Rewritten
	outline  *wasmfile.Module
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

// unit is code that is compiled and cached as a whole: a file, or a piece of a cut program.
type unit struct {
	sandbox *Sandbox
	source  Source
	// main is the main piece, if this is another.
	main *unit

	// cached gives nil for a unit that is not in the cache.
	cached  func() *executable
	compile sync.Once
	// loaded is closed when executable or err is set.
	loaded chan struct{}
	*executable
	err error
}

func (s *Sandbox) newUnit(source Source) *unit {
	u := &unit{sandbox: s, source: source, loaded: make(chan struct{})}
	u.cached = sync.OnceValue(u.fromCache)
	return u
}

// load waits until the unit has its executable.
func (u *unit) load(ctx context.Context) error {
	select {
	case <-u.loaded:
		return u.err
	default:
	}
	u.compile.Do(func() {
		go func() {
			defer close(u.loaded)
			u.executable = u.cached()
			if u.executable == nil {
				u.executable, u.err = u.fromSource()
			}
		}()
	})
	select {
	case <-u.loaded:
		return u.err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(longestLoad):
		return fmt.Errorf("it has not compiled within %s", longestLoad)
	}
}

// cacheEntry returns nil if there is no cache.
func (u *unit) cacheEntry() *cacheEntry {
	c := u.sandbox.cache()
	if c == nil {
		return nil
	}
	if u.source.Sum == "" {
		file, err := u.source.Read()
		if err != nil {
			return nil
		}
		u.source.Sum = fmt.Sprintf("%x", sha256.Sum256(file))
	}
	return c.entry(u.source.Sum)
}

// fromCache looks in the user's cache first. If the system's is for another processor, later runs so never read it.
func (u *unit) fromCache() (e *executable) {
	began, err := time.Now(), errors.New("there is no cache")
	if entry := u.cacheEntry(); entry != nil {
		e, err = entry.load()
	}
	u.sandbox.log.Debug("looked in the cache", "file", u.source.Name, "took", time.Since(began), "error", err)
	if err == nil {
		return e
	}
	return u.fromSystemCache()
}

func (u *unit) fromSystemCache() *executable {
	if !u.source.trusted || u.source.Sum == "" {
		return nil
	}
	entry, err := u.sandbox.system.entry(u.source.Sum)
	if err == nil {
		var e *executable
		if e, err = entry.load(); err == nil {
			u.sandbox.log.Debug("found in the system cache", "file", u.source.Name)
			return e
		}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		u.sandbox.log.Info("passed over the system cache", "file", u.source.Name, "reason", err)
	}
	return nil
}

// rewrite returns the program's description, and apart from that the binary to compile, which need not be kept.
func (s Source) rewrite() (code *wasmfile.Rewritten, binary []byte, err error) {
	if s.archive != nil {
		return s.readPiece()
	}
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
	if !s.trusted {
		return ctx
	}
	return experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0))
}

// fromSource compiles the unit. Any trouble with the cache only costs time.
func (u *unit) fromSource() (*executable, error) {
	began, log := time.Now(), u.sandbox.log
	code, binary, err := u.source.rewrite()
	if err != nil {
		return nil, err
	}
	defer func() { log.Debug("compiled", "file", u.source.Name, "bytes", len(binary), "took", time.Since(began)) }()
	ctx := u.source.withWorkers(context.Background())
	if u.main != nil && !wazeroIsTested() {
		return u.inMainRuntime(ctx, code, binary)
	}
	if entry := u.cacheEntry(); entry != nil {
		report := func(err error) {
			if err != nil {
				log.Debug("could not fill the cache", "file", u.source.Name, "error", err)
			}
		}
		e, store, err := entry.fill(ctx, code, binary)
		if err == nil {
			u.sandbox.background.start(func() { report(store()) })
			return e, nil
		}
		report(err)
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
	if e.compiled, err = e.runtime.CompileModule(ctx, binary); err != nil {
		return nil, invalid(err)
	}
	if code.Attached {
		return e, nil
	}
	if e.outline, err = wasmfile.Parse(code.Outline); err != nil {
		return nil, invalid(err)
	}
	return e, offerImports(context.Background(), e.runtime)
}
