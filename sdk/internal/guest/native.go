//go:build !wasip1

package guest

// Native stands in for the engine outside Wasm. A test sets the fields that its plugin uses.
var Native struct {
	Input     []byte
	Call      func(request []byte) []byte
	Output    func(data []byte)
	Print     func(stream int, text []byte)
	StepOrder func(a, b uint32) int
}

// Input returns the input of the current call, given the length that the entry got.
func Input(length uint32) []byte { return Native.Input[:length] }

// Call performs a request and returns the response.
func Call(request []byte) []byte { return Native.Call(request) }

// Output appends to what the current call returns.
func Output(data []byte) { Native.Output(data) }

// Print writes to the terminal. The stream is abi.Stdout or abi.Stderr.
func Print(stream int, text []byte) { Native.Print(stream, text) }

// StepOrder is negative if step a comes before step b, zero if they are the same, and positive otherwise.
func StepOrder(a, b uint32) int { return Native.StepOrder(a, b) }
