// Package module is the Go SDK for writing Playwarden modules.
//
// A module is a function that looks at its target, decides, changes and reports:
//
//	type args struct {
//		Path string `json:"path"`
//	}
//
//	func init() { module.Register("exists", run) }
//
//	func run(c *module.Call, a args) (*module.Result, error) {
//		file, err := c.Stat(a.Path)
//		if err != nil {
//			return nil, err
//		}
//		return module.NewResult().Set("exists", file.Type != abi.Absent), nil
//	}
//
// Build it with GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared.
//
// Each call runs in a fresh copy of the program as it was when its init functions ended. So no state lasts from
// one call to the next, and work done in init, such as compiling a regular expression, is paid only once.
package module

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/options"
)

type handler func(c *Call, args json.RawMessage) (*Result, error)

var handlers = map[string]handler{}

// Register makes run the module that the manifest calls name. Call it from an init function.
//
// The engine has checked and converted the arguments by the manifest, and they are decoded into A as JSON. An option
// with no value and no default is absent, so use a pointer where that differs from a zero. A field such as
// SSHKeyFile needs no tag to get ssh_key_file. In an any, an integer that a float64 would round is a json.Number.
//
// An error fails the task, with its text as msg. The keys of a result that comes with it are kept.
func Register[A any](name string, run func(*Call, A) (*Result, error)) {
	if _, taken := handlers[name]; taken {
		panic("module: " + name + " is registered twice")
	}
	var zero A
	Prepare(zero)
	plain, decode := shapeOf(reflect.TypeFor[A]()), options.Decoder[A]()
	handlers[name] = func(c *Call, raw json.RawMessage) (*Result, error) {
		var args A
		if len(raw) > 0 && !plain.decodePlain(raw, &args) {
			args = zero
			if err := decode(raw, &args); err != nil {
				return nil, fmt.Errorf("%s cannot use its arguments: %w", name, err)
			}
		}
		return run(c, args)
	}
}

// Prepare has encoding/json study the types of these values now, so that no call pays for it. Call it from an init
// function, with the structs that a module puts in its results or decodes by itself.
func Prepare(values ...any) {
	for _, v := range values {
		_, _ = json.Marshal(v) // A type that cannot be encoded is reported when it is used.
	}
}

func init() {
	Prepare(abi.ModuleCall{}, abi.BulkResponse{}, Diff{}, []string{}, []byte{}, map[string]string{}, map[string]any{})
	rehearse()
}

// rehearse makes a call with no engine, so that the pools and the heap's size classes are set up before the first
// real one.
func rehearse() {
	const name = "rehearsal"
	handlers[name] = func(c *Call, _ json.RawMessage) (*Result, error) {
		file, err := c.Stat("/")
		return NewResult().Set("file", file).Set("time", 0.5), err
	}
	serve([]byte(`{"plugin":"`+name+`","args":{}}`), func([]byte) []byte {
		return []byte(`{"replies":[{"file":{"path":"/","type":"file","mode":1},"data":"AA==","owner":{"uid":0}}]}`)
	})
	delete(handlers, name)
}

// serve answers one call of the module's entry.
func serve(input []byte, send transport) []byte {
	result, err := dispatch(input, send)
	if result == nil {
		result = NewResult()
	}
	if err != nil {
		result.fail(err)
	}
	output, err := result.MarshalJSON()
	if err != nil {
		result = NewResult()
		result.fail(fmt.Errorf("the module's result cannot be encoded: %w", err))
		output, _ = result.MarshalJSON() // It holds only a message.
	}
	return output
}

func dispatch(input []byte, send transport) (*Result, error) {
	call, err := decodeCall(input)
	if err != nil {
		return nil, fmt.Errorf("the module cannot read its input: %w", err)
	}
	run, found := handlers[call.Plugin]
	if !found {
		return nil, errors.New("the manifest names " + call.Plugin + ", but no module is registered under that name")
	}
	return run(&Call{
		Check: call.Check, Diff: call.Diff, Verbosity: call.Verbosity, Job: call.Job, RawOnTerminal: call.RawOnTerminal,
		facts: call.Facts, send: send, attachments: call.Attachments,
	}, call.Args)
}
