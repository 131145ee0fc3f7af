//go:build wasip1

// Command rogues holds a module, a strategy and a callback that misbehave in the way that they are told to.
package main

import (
	"time"
	"unsafe"

	"github.com/playwarden/playwarden/sdk/callback"
)

//go:wasmimport playwarden read
func engineRead(pointer unsafe.Pointer, capacity uint32) uint32

//go:wasmimport playwarden call
func engineCall(pointer unsafe.Pointer, length uint32) uint32

//go:wasmimport playwarden output
func engineOutput(pointer unsafe.Pointer, length uint32)

//go:wasmimport playwarden step_order
func engineStepOrder(a, b uint32) int32

func read(length uint32) []byte {
	buf := make([]byte, length)
	return buf[:engineRead(unsafe.Pointer(unsafe.SliceData(buf)), length)]
}

func call(request string) callback.Value {
	return callback.Value(read(engineCall(unsafe.Pointer(unsafe.StringData(request)), uint32(len(request)))))
}

func output(text string) { engineOutput(unsafe.Pointer(unsafe.StringData(text)), uint32(len(text))) }

var hoard []byte

// misbehave does the deeds that any kind of plugin can.
func misbehave(deed string) {
	switch deed {
	case "panic":
		panic("out of ideas")
	case "hang":
		time.Sleep(time.Hour)
	case "bomb":
		hoard = make([]byte, 600<<20)
	case "flood":
		for piece := string(make([]byte, 1<<20)); ; {
			output(piece)
		}
	case "wild":
		engineOutput(unsafe.Pointer(&hoard), 1<<31)
	case "garbage":
		output("}{")
	case "request":
		call(`{"ops": 7`)
	}
}

func main() {}
