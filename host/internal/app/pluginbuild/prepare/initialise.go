package prepare

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// runtimeSeed is how many random bytes Go's runtime takes. The SDK seeds it again in each instance.
const runtimeSeed = 32

// fixedSeed stands in for randomness. wazero turns its panic into an error of the call.
type fixedSeed struct{ given int }

func (s *fixedSeed) Read(buf []byte) (int, error) {
	for i := range buf {
		s.given++
		buf[i] = byte(s.given)
	}
	if s.given > runtimeSeed {
		panic(errors.New("it takes more random bytes than Go's runtime does"))
	}
	return len(buf), nil
}

// initialise returns a program's memory and globals after its set-up. Its clock stands still and its random bytes are
// fixed, so the result is the same on every machine. A program that would keep either for good is refused.
func initialise(ctx context.Context, code *wasmfile.Rewritten) (memory []byte, globals map[string]uint64, err error) {
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(ctx)
	compiled, err := runtime.CompileModule(ctx, code.Code)
	if err != nil {
		return nil, nil, err
	}
	if err := offerImports(ctx, runtime, compiled.ImportedFunctions()); err != nil {
		return nil, nil, err
	}
	var stderr bytes.Buffer
	config := wazero.NewModuleConfig().WithStartFunctions().WithStderr(&stderr).WithRandSource(&fixedSeed{}).
		WithNanotime(func() int64 { return 1 }, 1).
		WithWalltime(func() (int64, int32) { panic(errors.New("it reads the date")) }, 1)
	module, err := runtime.InstantiateModule(ctx, compiled, config)
	if err != nil {
		return nil, nil, err
	}
	module.Memory().Write(0, code.Data)
	if setUp := module.ExportedFunction("_initialize"); setUp != nil {
		_, err = setUp.Call(ctx)
	}
	if err != nil || stderr.Len() > 0 {
		return nil, nil, fmt.Errorf("the plugins cannot be initialised ahead of a run: %w", errors.Join(err, errors.New(stderr.String())))
	}
	globals = map[string]uint64{}
	for _, name := range code.Globals {
		globals[name] = module.ExportedGlobal(name).Get()
	}
	memory, _ = module.Memory().Read(0, module.Memory().Size())
	return memory, globals, nil
}

// offerImports offers WASI and a poll that does nothing. The engine's functions are not open to a program's set-up.
func offerImports(ctx context.Context, runtime wazero.Runtime, wanted []api.FunctionDefinition) error {
	builders := map[string]wazero.HostModuleBuilder{}
	for _, function := range wanted {
		module, name, _ := function.Import()
		if module == wasi_snapshot_preview1.ModuleName {
			continue
		}
		if builders[module] == nil {
			builders[module] = runtime.NewHostModuleBuilder(module)
		}
		serve := api.GoFunc(func(context.Context, []uint64) {
			if module != wasmfile.PollModule {
				panic(fmt.Errorf("it uses the import %q", name))
			}
		})
		builders[module].NewFunctionBuilder().WithGoFunction(serve, function.ParamTypes(), function.ResultTypes()).Export(name)
	}
	for _, builder := range builders {
		if _, err := builder.Instantiate(ctx); err != nil {
			return err
		}
	}
	_, err := wasi_snapshot_preview1.Instantiate(ctx, runtime)
	return err
}
