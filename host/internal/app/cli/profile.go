package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
)

// startProfile profiles the process into the folder dir, until the function that it returns is called.
func startProfile(dir string) (stop func() error, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("--profile: %w", err)
		}
	}()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	cpu, err := os.Create(filepath.Join(dir, "cpu.pprof"))
	if err != nil {
		return nil, err
	}
	heap, err := os.Create(filepath.Join(dir, "heap.pprof"))
	if err != nil {
		return nil, errors.Join(err, cpu.Close())
	}
	if err := pprof.StartCPUProfile(cpu); err != nil {
		return nil, errors.Join(err, cpu.Close(), heap.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		runtime.GC() // A heap profile shows what the last collection saw.
		if err := errors.Join(cpu.Close(), pprof.Lookup("allocs").WriteTo(heap, 0), heap.Close()); err != nil {
			return fmt.Errorf("--profile: %w", err)
		}
		return nil
	}, nil
}
