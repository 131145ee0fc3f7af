package sandbox

import (
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// compile returns code compiled in a runtime of its own. Any trouble with the cache only costs time.
func (s *Sandbox) compile(code []byte, trusted bool) (wazero.Runtime, wazero.CompiledModule, error) {
	if c := s.cache(); c != nil {
		entry := c.entry(code)
		store, err := entry.open()
		if err == nil {
			var r wazero.Runtime
			var compiled wazero.CompiledModule
			if r, compiled, err = s.compileWith(store, code, trusted); err == nil {
				entry.seal()
				return r, compiled, nil
			}
		}
		if s.life.Err() != nil {
			return nil, nil, errClosed
		}
		s.log.Debug("compiling without the cache", "reason", err)
		entry.remove()
	}
	return s.compileWith(nil, code, trusted)
}

func (s *Sandbox) compileWith(store wazero.CompilationCache, code []byte, trusted bool) (r wazero.Runtime, compiled wazero.CompiledModule, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = invalid(fmt.Errorf("the compiler gave up: %v", fault))
		}
	}()
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2).WithDebugInfoEnabled(false)
	if store != nil {
		config = config.WithCompilationCache(store)
	}
	ctx := s.life
	r = wazero.NewRuntimeWithConfig(ctx, config)
	if err := offerImports(ctx, r); err != nil {
		return nil, nil, err
	}
	if trusted {
		ctx = experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0))
	}
	if compiled, err = r.CompileModule(ctx, code); err != nil {
		return nil, nil, invalid(err)
	}
	return r, compiled, nil
}
