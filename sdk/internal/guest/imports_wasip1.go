package guest

import "unsafe"

//go:wasmimport playwarden read
//go:noescape
func engineRead(pointer unsafe.Pointer, capacity uint32) uint32

//go:wasmimport playwarden call
//go:noescape
func engineCall(pointer unsafe.Pointer, length uint32) uint32

//go:wasmimport playwarden output
//go:noescape
func engineOutput(pointer unsafe.Pointer, length uint32)

//go:wasmimport playwarden print
//go:noescape
func enginePrint(stream uint32, pointer unsafe.Pointer, length uint32)

//go:wasmimport playwarden step_order
func engineStepOrder(a, b uint32) int32

// Input returns the input of the current call, given the length that the entry got.
func Input(length uint32) []byte {
	reseed()
	buf := make([]byte, length)
	return buf[:engineRead(start(buf), length)]
}

// Call performs a request and returns the response.
func Call(request []byte) []byte {
	return Input(engineCall(start(request), uint32(len(request))))
}

// Output appends to what the current call returns.
func Output(data []byte) { engineOutput(start(data), uint32(len(data))) }

// Print writes to the terminal. The stream is abi.Stdout or abi.Stderr.
func Print(stream int, text []byte) { enginePrint(uint32(stream), start(text), uint32(len(text))) }

// StepOrder is negative if step a comes before step b, zero if they are the same, and positive otherwise.
func StepOrder(a, b uint32) int { return int(engineStepOrder(a, b)) }

func start(buf []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(buf)) }
