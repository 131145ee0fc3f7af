package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// engineFunction is an import. It finds its parameters on the stack, and leaves its result there.
type engineFunction struct {
	params, results int
	serve           func(c *call, stack []uint64)
}

var engineFunctions = map[string]engineFunction{
	abi.ImportRead:      {2, 1, (*call).serveRead},
	abi.ImportCall:      {2, 1, (*call).serveCall},
	abi.ImportOutput:    {2, 0, (*call).serveOutput},
	abi.ImportPrint:     {3, 0, (*call).servePrint},
	abi.ImportStepOrder: {2, 1, (*call).serveStepOrder},
}

func offerImports(ctx context.Context, r wazero.Runtime) error {
	// The rewriter adds these.
	added := map[string]engineFunction{
		wasmfile.PollName:    {0, 0, func(c *call, _ []uint64) { c.poll() }},
		wasmfile.KeepName:    {0, 1, (*call).serveKeep},
		wasmfile.RestoreName: {1, 0, (*call).serveRestore},
	}
	return cmp.Or(
		offer(ctx, r, abi.ImportModule, api.ValueTypeI32, engineFunctions),
		offer(ctx, r, wasmfile.PollModule, api.ValueTypeExternref, added),
		offer(ctx, r, wasmfile.LinkModule, api.ValueTypeI32, map[string]engineFunction{wasmfile.LinkName: {1, 0, (*call).serveLink}}),
		offerWASI(ctx, r),
	)
}

// offer instantiates functions whose parameters and results are all of one type.
func offer(ctx context.Context, r wazero.Runtime, module string, valueType api.ValueType, functions map[string]engineFunction) error {
	builder := r.NewHostModuleBuilder(module)
	one := []api.ValueType{valueType}
	for name, function := range functions {
		serve := api.GoFunc(func(ctx context.Context, stack []uint64) { function.serve(callOf(ctx), stack) })
		builder.NewFunctionBuilder().
			WithGoFunction(serve, slices.Repeat(one, function.params), slices.Repeat(one, function.results)).
			Export(name)
	}
	_, err := builder.Instantiate(ctx)
	return err
}

func (c *call) require(function string, offered bool) {
	if !offered {
		c.abortf("used the import %q, which is not open to it here", function)
	}
}

func (c *call) serveRead(stack []uint64) {
	count := copy(c.view(abi.ImportRead, stack[0], stack[1]), c.waiting)
	c.waiting = c.waiting[count:]
	stack[0] = uint64(count)
}

func (c *call) serveCall(stack []uint64) {
	c.require(abi.ImportCall, c.imports.Call != nil)
	request := bytes.Clone(c.view(abi.ImportCall, stack[0], stack[1]))
	c.poll()
	reply, err := c.imports.Call(c.ctx, request)
	if err != nil {
		c.abort(stopped(err))
	}
	c.resume()
	if len(reply) > c.sandbox.limits.Memory {
		c.abortf("asked for more data than fits its %s of memory", size(c.sandbox.limits.Memory))
	}
	c.offer(reply)
	stack[0] = uint64(len(reply))
}

func (c *call) serveOutput(stack []uint64) {
	c.appendOutput(c.view(abi.ImportOutput, stack[0], stack[1]))
}

func (c *call) appendOutput(data []byte) {
	if limit := c.sandbox.limits.Output; len(c.output)+len(data) > limit {
		c.abortf("was stopped at its limit of %s of output", size(limit))
	}
	c.output = append(c.output, data...)
}

func (c *call) servePrint(stack []uint64) {
	c.require(abi.ImportPrint, c.imports.Print != nil)
	stream := int(api.DecodeI32(stack[0]))
	if stream != abi.Stdout && stream != abi.Stderr {
		c.abortf("printed to stream %d, which does not exist", stream)
	}
	text := c.view(abi.ImportPrint, stack[1], stack[2])
	c.printed += len(text)
	c.checkPrinted(c.printed, "the terminal")
	c.poll()
	c.imports.Print(stream, bytes.Clone(text))
	c.resume()
}

func (c *call) serveStepOrder(stack []uint64) {
	c.require(abi.ImportStepOrder, c.imports.StepOrder != nil)
	order, err := c.imports.StepOrder(api.DecodeU32(stack[0]), api.DecodeU32(stack[1]))
	if err != nil {
		c.abort(stopped(err))
	}
	stack[0] = api.EncodeI32(int32(cmp.Compare(order, 0)))
}
