package wasmfile

import "fmt"

// Proposal is an extension of WebAssembly that the engine lacks. It is the error for a file that uses it.
type Proposal struct {
	// name is that of the proposal's repository at github.com/WebAssembly.
	name, feature, hint string
}

func (p *Proposal) Error() string {
	return fmt.Sprintf("it uses %s (the WebAssembly proposal %q), which Playwarden does not support\nhint: %s", p.feature, p.name, p.hint)
}

const switchItOff = "switch that feature off in the compiler, and give wasm-opt no --all-features"

var (
	components = &Proposal{
		name: "component-model", feature: "the component model",
		hint: "a plugin is a core WebAssembly module: build for wasm32-wasip1, not for wasip2 or later",
	}
	threads = &Proposal{
		name: "threads", feature: "shared memory or atomics",
		hint: "build without -pthread and -matomics, and for wasm32-wasip1, not for wasm32-wasip1-threads",
	}
	memory64 = &Proposal{
		name: "memory64", feature: "64-bit addresses",
		hint: "build for wasm32, not for wasm64",
	}
	multiMemory = &Proposal{
		name: "multi-memory", feature: "multiple memories",
		hint: "`wasm-opt --enable-multimemory --multi-memory-lowering` joins them into one",
	}
	garbageCollection = &Proposal{
		name: "gc", feature: "garbage collection",
		hint: "use a compiler or a target that keeps its objects in linear memory",
	}
	relaxedSIMD = &Proposal{
		name: "relaxed-simd", feature: "relaxed SIMD",
		hint: "build without -mrelaxed-simd; plain SIMD (-msimd128) works",
	}
	wideArithmetic = &Proposal{
		name: "wide-arithmetic", feature: "wide arithmetic",
		hint: "build without -mwide-arithmetic (in Rust, the target feature wide-arithmetic)",
	}
	halfPrecision = &Proposal{
		name: "half-precision", feature: "16-bit floats",
		hint: "build without -mfp16",
	}
	customPageSizes = &Proposal{
		name: "custom-page-sizes", feature: "custom page sizes",
		hint: "link without --page-size",
	}
	functionReferences = &Proposal{name: "function-references", feature: "typed function references", hint: switchItOff}
	stackSwitching     = &Proposal{name: "stack-switching", feature: "stack switching", hint: switchItOff}
	sharedEverything   = &Proposal{name: "shared-everything-threads", feature: "shared types, tables or globals", hint: threads.hint}
	stringReferences   = &Proposal{name: "stringref", feature: "string references", hint: switchItOff}
	customDescriptors  = &Proposal{name: "custom-descriptors", feature: "custom descriptors", hint: switchItOff}
	memoryControl      = &Proposal{name: "memory-control", feature: "memory control", hint: switchItOff}
	compactImports     = &Proposal{name: "compact-import-section", feature: "compact imports", hint: switchItOff}
)

// codes is a space of numbers in the binary format, with the ranges of it that proposals have taken.
type codes struct {
	name  string
	taken []codeRange
}

type codeRange struct {
	first, last uint32
	proposal    *Proposal
}

var (
	sectionCodes = codes{"section", []codeRange{{14, 14, stringReferences}}}
	importCodes  = codes{"kind of import", []codeRange{{0x7e, 0x7f, compactImports}}}
	formCodes    = codes{"type form", []codeRange{
		{0x4c, 0x4d, customDescriptors}, {0x4e, 0x50, garbageCollection}, {0x5d, 0x5d, stackSwitching},
		{0x5e, 0x5f, garbageCollection}, {0x65, 0x65, sharedEverything},
	}}
	typeCodes = codes{"value type", []codeRange{
		// Where a table's type belongs, 0x40 announces its initial value.
		{0x40, 0x40, functionReferences}, {0x63, 0x64, functionReferences}, {0x65, 0x65, sharedEverything},
		{0x67, 0x67, stringReferences}, {0x68, 0x68, stackSwitching}, {0x6a, 0x6e, garbageCollection},
		{0x71, 0x73, garbageCollection}, {0x75, 0x75, stackSwitching},
	}}
	mutabilityCodes  = codes{"mutability", []codeRange{{2, 3, sharedEverything}}}
	limitCodes       = codes{"form of limits", []codeRange{{2, 3, threads}, {4, 7, memory64}, {8, 15, customPageSizes}}}
	instructionCodes = codes{"instruction", []codeRange{
		{0x14, 0x15, functionReferences}, {0xd3, 0xd3, garbageCollection}, {0xd4, 0xd6, functionReferences},
		{0xe0, 0xe6, stackSwitching}, {0xfb, 0xfb, garbageCollection}, {0xfe, 0xfe, threads},
	}}
	extendedCodes = codes{"instruction 0xfc", []codeRange{{18, 18, memoryControl}, {19, 22, wideArithmetic}, {48, 49, halfPrecision}}}
	vectorCodes   = codes{"instruction 0xfd", []codeRange{{0x100, 0x113, relaxedSIMD}, {0x120, 0x14f, halfPrecision}}}
)

// refusal returns the error for a code that the engine does not support.
func (c codes) refusal(code uint32) error {
	for _, taken := range c.taken {
		if taken.first <= code && code <= taken.last {
			return taken.proposal
		}
	}
	return fmt.Errorf("the %s 0x%02x is not part of WebAssembly", c.name, code)
}
