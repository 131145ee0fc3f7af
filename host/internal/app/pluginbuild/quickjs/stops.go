package quickjs

import "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"

// stackOverflow is the message by which that error is known, since the function that throws it is not exported.
const stackOverflow = "Maximum call stack size exceeded"

// addStops returns the edit for each of QuickJS's own functions. It redirects the calls of imports that are gone. It
// also makes running out of memory or stack end the plugin, where QuickJS throws an error that any catch would swallow.
func (g *glue) addStops() func(*wasmfile.Function) {
	const pages, grown = 0, 1
	grow := g.linker.AddFunction(function(wasmfile.I32(1, 1), []byte{i32},
		setLocal(grown, apply(opMemoryGrow, local(pages))),
		when(apply(opI32Equal, local(grown), number(-1)), trap),
		local(grown),
	))

	const context, format, values, noLimit = 0, 1, 2, 0
	throw := g.exported("JS_ThrowRangeError")
	g.redirected[throw] = g.linker.AddFunction(function(wasmfile.NewSignature([]byte{i32, i32, i32}, []byte{jsValue}), nil,
		when(apply(opI32Equal, g.c("strcmp", local(format), g.text(stackOverflow)), number(0)),
			g.c("qjs_set_max_stack_size", number(noLimit)),
			g.tell("overflowed"),
			trap),
		call(throw, local(context), local(format), local(values)),
	))

	return func(f *wasmfile.Function) {
		for i, instruction := range f.Code {
			switch instruction.Op {
			case opMemoryGrow:
				f.Code[i] = call(grow)[0]
			case opCall:
				if other, found := g.redirected[uint32(instruction.Arg)]; found {
					f.Code[i] = call(other)[0]
				}
			}
		}
	}
}
