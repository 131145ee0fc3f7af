package gowasm

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// abortSite is a whole check for nil or for room on the stack, as fill leaves it.
var abortSite = slices.Concat(abort, []instruction{op(opUnwindIf), op(opUnreachable), op(opEnd)})

// The places in abort of the return address and of the call.
var abortAddress, abortCall = len(abort) - 4, len(abort) - 1

// shareAborts lets the checks of a function that fail into the same callee share one call of it. They differ only in
// their return address, which each leaves in a new local.
func (b *body) shareAborts(f *wasmfile.Function) {
	sites := map[int64]int{}
	for _, s := range b.segments {
		for at := range s.code {
			if !matches(s.code[at:], abortSite...) {
				continue
			}
			callee := s.code[at+abortCall].Arg
			sites[callee]++
			if sites[callee] == 2 {
				b.aborts = append(b.aborts, callee)
			}
		}
	}
	if b.aborts == nil {
		return
	}
	b.localAddress = int64(1 + len(f.Locals))
	f.Locals = append(f.Locals, typeI64)
	for _, s := range b.segments {
		var code []instruction
		for rest := s.code; len(rest) > 0; {
			if matches(rest, abortSite...) && sites[rest[abortCall].Arg] > 1 {
				code = append(code, rest[abortAddress], with(opLocalSet, b.localAddress), with(opAbortIf, rest[abortCall].Arg))
				rest = rest[len(abortSite):]
			} else {
				code, rest = append(code, rest[0]), rest[1:]
			}
		}
		s.code = code
	}
}

// sharedAbort writes the one call. Reading the stack pointer anew spares each check from passing it on.
func (e *emitter) sharedAbort(callee int64) {
	const alignedTo8 = 3
	e.add(loadSP...)
	e.add(pushReturn...)
	e.add(with(opGlobalSet, globalSP), getSP, with(opLocalGet, e.localAddress), instruction{Op: opI64Store, Rest: []byte{alignedTo8}})
	e.add(with(opI32Const, 0), with(opCall, callee))
	e.branch(opBrIf, label{nil, unwinding})
	e.add(op(opUnreachable))
}

// abortLabel names the block that ends before the shared call of a callee.
func abortLabel(callee int64) label { return label{nil, int(callee)} }
