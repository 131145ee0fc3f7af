package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// Check reports why a file cannot hold plugins of the given kinds, without compiling or running it.
func Check(file []byte, held ...abi.Kind) error {
	module, err := parse(file)
	if err != nil {
		return err
	}
	for _, kind := range held {
		if err := checkEntry(module.Exports, kind); err != nil {
			return err
		}
	}
	return nil
}

// CheckCode reports what Check does not see, since it reads no instructions: those that the engine lacks.
func CheckCode(file []byte) error {
	module, err := wasmfile.Parse(file)
	if err == nil {
		err = module.Check()
	}
	if err != nil {
		return invalid(err)
	}
	return nil
}

func parse(file []byte) (*wasmfile.Module, error) {
	module, err := wasmfile.Parse(file)
	if err != nil {
		return nil, invalid(err)
	}
	for _, wanted := range module.Imports {
		if wanted.Module == wasi_snapshot_preview1.ModuleName {
			continue
		}
		offered, ok := engineFunctions[wanted.Name]
		if !ok || wanted.Module != abi.ImportModule {
			return nil, fmt.Errorf("it imports %q from %q, which the engine does not offer", wanted.Name, wanted.Module)
		}
		if wanted.Signature != wasmfile.I32(offered.params, offered.results) {
			return nil, fmt.Errorf("it imports %q with the wrong parameters or results", wanted.Name)
		}
	}
	return module, nil
}

func invalid(cause error) error { return fmt.Errorf("the file is not usable Wasm: %w", cause) }

func checkEntry(exports map[string]wasmfile.Signature, kind abi.Kind) error {
	if kinds.Of(kind).Programs && isCommand(exports) {
		return nil
	}
	if signature, ok := exports[kind.Entry()]; ok {
		if signature != wasmfile.I32(1, 0) {
			return fmt.Errorf("its export %s must take one i32 and return nothing", kind.Entry())
		}
		return nil
	}
	unversioned := strings.TrimRight(kind.Entry(), "0123456789")
	for _, name := range slices.Sorted(maps.Keys(exports)) {
		if version, ok := strings.CutPrefix(name, unversioned); ok {
			return fmt.Errorf("it is written for plugin ABI %q, and this Playwarden has ABI %d", version, abi.Version)
		}
	}
	return fmt.Errorf("it does not export %s, so it is not a %s", kind.Entry(), kind)
}
