package sandbox

import (
	"errors"
	"io"
	"strings"

	"github.com/tetratelabs/wazero/sys"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// commandExport is the entry of a WASI command.
const commandExport = "_start"

// IsCommand reports whether a file is a plain WASI command. Such a file is a module, whose input and output are its
// standard ones.
func IsCommand(file []byte) bool {
	module, err := wasmfile.Parse(file)
	return err == nil && isCommand(module.Exports)
}

func isCommand(exports map[string]wasmfile.Signature) bool {
	for name := range exports {
		if strings.HasPrefix(name, abi.ImportModule+"_") {
			return false
		}
	}
	signature, ok := exports[commandExport]
	return ok && signature == wasmfile.I32(0, 0)
}

// ExitError is the end of a command that exited with a code other than zero.
type ExitError struct {
	error
	// Output is what it had printed.
	Output []byte
}

// ended tells a command's exit from a crash.
func (c *call) ended(trap error) error {
	exit, ok := errors.AsType[*sys.ExitError](trap)
	switch {
	case !ok || !c.command:
		return c.explain(trap)
	case exit.ExitCode() == 0:
		return nil
	}
	return &ExitError{c.explain(trap), c.output}
}

// standardIO is a machine's standard input and output. Only a command has a use for them.
type standardIO struct{ wasiSystem }

func (s standardIO) Read(buf []byte) (int, error) {
	c := s.machine.call
	if !c.command || len(c.waiting) == 0 {
		return 0, io.EOF
	}
	count := copy(buf, c.waiting)
	c.waiting = c.waiting[count:]
	return count, nil
}

func (s standardIO) Write(text []byte) (int, error) {
	c := s.machine.call
	if !c.command {
		return s.wasiSystem.Write(text)
	}
	c.appendOutput(text)
	return len(text), nil
}
