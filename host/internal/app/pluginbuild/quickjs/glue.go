package quickjs

import (
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

const (
	// stackLimit leaves enough of the stack of 1 MiB to report that it was reached.
	stackLimit = 896 << 10
	// garbageAllowed is how much a call may allocate before cycles are first collected. A collection touches every
	// object, and so copies every page of the snapshot.
	garbageAllowed = 4 << 20
	// evalStrict is JS_EVAL_FLAG_STRICT. The sources are modules, which bundling must not turn into sloppy code.
	evalStrict = 1 << 3
)

// ownImports is where the package's own six imports come from.
const ownImports = "env"

// replacements take the places of those.
var replacements = []wasmfile.Import{
	{Module: abi.ImportModule, Name: abi.ImportRead, Signature: wasmfile.I32(2, 1)},
	{Module: abi.ImportModule, Name: abi.ImportCall, Signature: wasmfile.I32(2, 1)},
	{Module: abi.ImportModule, Name: abi.ImportOutput, Signature: wasmfile.I32(2, 0)},
	{Module: abi.ImportModule, Name: abi.ImportPrint, Signature: wasmfile.I32(3, 0)},
	{Module: abi.ImportModule, Name: abi.ImportStepOrder, Signature: wasmfile.I32(2, 1)},
	{Module: "wasi_snapshot_preview1", Name: "proc_exit", Signature: wasmfile.I32(1, 0)},
}

// glue writes the functions that join QuickJS to the ABI.
type glue struct {
	linker  *wasmfile.Linker
	imports map[string]uint32
	// redirected says which function QuickJS calls in place of another.
	redirected map[uint32]uint32
	// context gives the JSContext, and object the JSValue of __playwarden, which is stored at objectAddress.
	context, object, objectAddress code
	// invoke and check are the functions that addInvoke and addCheck describe.
	invoke, check uint32
	err           error
}

func newGlue(linker *wasmfile.Linker, imports []wasmfile.Import) *glue {
	g := &glue{linker: linker, imports: map[string]uint32{}, redirected: map[uint32]uint32{}}
	unplaced := replacements
	for i, imported := range imports {
		index := uint32(i)
		if imported.Module == ownImports {
			g.redirected[index] = g.addStub(imported)
			imported, unplaced = unplaced[0], unplaced[1:]
			linker.ReplaceImport(index, imported)
		}
		g.imports[imported.Name] = index
	}
	g.context = g.c("qjs_get_context_ptr")
	g.objectAddress = g.reserve(8)
	g.object = access(opI64Load, 0, g.objectAddress)
	g.invoke = g.addInvoke()
	g.check = g.addCheck()
	return g
}

// addStub stands in for one of the package's imports. The time zone is UTC, and the others serve hooks that are never set.
func (g *glue) addStub(imported wasmfile.Import) uint32 {
	body := trap
	if imported.Name == "host_get_timezone_offset" {
		body = number(0)
	}
	return g.linker.AddFunction(function(imported.Signature, nil, body))
}

func (g *glue) exported(name string) uint32 {
	index, found := g.linker.Exported(name)
	if !found {
		g.err = fmt.Errorf("it does not export %s", name)
	}
	return index
}

// c calls one of the C functions that QuickJS exports.
func (g *glue) c(name string, args ...code) code { return call(g.exported(name), args...) }

// engine calls an import.
func (g *glue) engine(name string, args ...code) code { return call(g.imports[name], args...) }

// text gives the address of a C string.
func (g *glue) text(s string) code { return number(g.linker.AddData([]byte(s + "\x00"))) }

// reserve gives the address of a variable.
func (g *glue) reserve(size int) code { return number(g.linker.AddData(make([]byte, size))) }

// addInvoke adds a function that takes the name of a method of __playwarden and three values, and returns its result.
func (g *glue) addInvoke() uint32 {
	const name, method, result = 0, 4, 5
	args := g.reserve(3 * 8) // JS_Call copies them, so one invocation may run within another.
	signature := wasmfile.NewSignature([]byte{i32, jsValue, jsValue, jsValue}, []byte{jsValue})
	return g.linker.AddFunction(function(signature, []byte{jsValue, jsValue},
		access(opI64Store, 0, args, local(1)),
		access(opI64Store, 8, args, local(2)),
		access(opI64Store, 16, args, local(3)),
		setLocal(method, g.c("JS_GetPropertyStr", g.context, g.object, local(name))),
		setLocal(result, g.c("JS_Call", g.context, local(method), g.object, number(3), args)),
		g.c("JS_FreeValue", g.context, local(method)),
		local(result),
	))
}

// addCheck adds a function that frees a result, or if that is an exception, ends the plugin with it.
func (g *glue) addCheck() uint32 {
	return g.linker.AddFunction(function(wasmfile.NewSignature([]byte{jsValue}, nil), nil,
		when(apply(opI64Equal, local(0), exception),
			drop(call(g.invoke, g.text("crash"), g.c("JS_GetException", g.context), undefined, undefined)),
			trap),
		g.c("JS_FreeValue", g.context, local(0)),
	))
}

// tell calls a method of __playwarden with up to three values.
func (g *glue) tell(method string, args ...code) code {
	for len(args) < 3 {
		args = append(args, undefined)
	}
	return call(g.check, call(g.invoke, g.text(method), seq(args...)))
}

func (g *glue) addEntry(kind abi.Kind) {
	entry := function(wasmfile.I32(1, 0), nil, g.tell(string(kind), jsInteger(local(0))))
	g.linker.Export(kind.Entry(), g.linker.AddFunction(entry))
}

func (g *glue) addInitialize(preamble, script string) {
	eval := func(name, source string) code {
		return call(g.check, g.c("JS_Eval", g.context, g.text(source), number(len(source)), g.text(name), number(evalStrict)))
	}
	global := g.c("JS_GetGlobalObject", g.context)
	initialize := function(wasmfile.I32(0, 0), nil,
		g.c("_initialize"),
		when(g.c("qjs_init"), trap),
		g.c("qjs_set_max_stack_size", number(stackLimit)),
		access(opI64Store, 0, g.objectAddress, g.c("JS_NewObject", g.context)),
		drop(g.c("JS_SetPropertyStr", g.context, global, g.text("__playwarden"), g.c("JS_DupValue", g.context, g.object))),
		g.defineNatives(),
		g.trackRejections(),
		eval("preamble", preamble),
		eval("bundle", script),
		g.tell("ready"),
		g.c("qjs_run_gc"),
		g.c("qjs_set_gc_threshold", apply(opI32Add, g.c("qjs_get_allocated_size"), number(garbageAllowed))),
	)
	g.linker.Export("_initialize", g.linker.AddFunction(initialize))
}

// trackRejections has QuickJS tell of each promise that is rejected with no handler, and again if it gets one.
func (g *glue) trackRejections() code {
	const promise, reason, handled = 1, 2, 3
	signature := wasmfile.NewSignature([]byte{i32, jsValue, jsValue, i32, i32}, nil)
	tracker := g.linker.AddFunction(function(signature, nil, g.tell("rejected", local(promise), local(reason), jsInteger(local(handled)))))
	return g.c("JS_SetHostPromiseRejectionTracker", g.c("qjs_get_runtime_ptr"), number(g.linker.AddToTable(tracker)), number(0))
}
