package quickjs

import (
	"maps"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// defineNatives gives __playwarden its methods that are written in Wasm, each of which is a JSCFunction.
func (g *glue) defineNatives() code {
	const mostArgs = 2 // QuickJS pads argv to this length.
	signature := wasmfile.NewSignature([]byte{i32, jsValue, i32, i32}, []byte{jsValue})
	natives := g.natives()
	var definitions code
	for _, name := range slices.Sorted(maps.Keys(natives)) {
		pointer := g.linker.AddToTable(g.linker.AddFunction(function(signature, []byte{i32}, natives[name])))
		key := g.text(name)
		method := g.c("JS_NewCFunction2", g.context, number(pointer), key, number(mostArgs), number(0), number(0))
		definitions = seq(definitions, drop(g.c("JS_SetPropertyStr", g.context, g.object, key, method)))
	}
	return definitions
}

// natives returns their bodies. They trust the SDK to pass the right types, since a mistake harms only the plugin.
func (g *glue) natives() map[string]code {
	const argv, utf8, standardError = 3, 4, 2
	first := access(opI64Load, 0, local(argv))
	integer := func(position int64) code { return access(opI32Load, 8*position, local(argv)) }

	// A pointer and a length, as in WASI's iovec.
	span := g.reserve(8)
	lengthAddress, length := apply(opI32Add, span, number(4)), access(opI32Load, 4, span)
	pointer := g.c("JS_GetUint8Array", g.context, lengthAddress, first)
	bytes := seq(pointer, length)

	return map[string]code{
		"read":      jsInteger(g.engine(abi.ImportRead, bytes)),
		"call":      jsInteger(g.engine(abi.ImportCall, bytes)),
		"output":    seq(g.engine(abi.ImportOutput, bytes), undefined),
		"print":     seq(g.engine(abi.ImportPrint, integer(1), bytes), undefined),
		"stepOrder": jsInteger(g.engine(abi.ImportStepOrder, integer(0), integer(1))),
		"random":    jsInteger(g.engine("random_get", bytes)),
		"exit":      seq(g.engine("proc_exit", integer(0)), trap),
		"runJob":    jsInteger(g.c("qjs_execute_pending_job")),
		"decode":    g.c("JS_NewStringLen", g.context, bytes),
		"log": seq(
			access(opI32Store, 0, span, pointer),
			jsInteger(g.engine("fd_write", number(standardError), span, number(1), g.reserve(4))),
		),
		"encode": seq(
			setLocal(utf8, g.c("JS_ToCStringLen2", g.context, lengthAddress, first, number(0))),
			g.c("JS_NewUint8ArrayCopy", g.context, local(utf8), length),
			g.c("JS_FreeCString", g.context, local(utf8)),
		),
	}
}
