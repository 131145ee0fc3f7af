package guest

import "unsafe"

// Every instance starts from a copy of one memory, which holds the state of the runtime's generator. So math/rand,
// maphash and the order of maps would give each instance the same numbers.
//
// Go has no way to seed that generator, but it has promised to keep the two functions below (go.dev/issue/67401), and
// with them the state can be found. Nothing is written until it has been seen to behave as the generator's.

//go:linkname runtimeRand runtime.rand
func runtimeRand() uint64

//go:linkname runtimeThread runtime.getm
func runtimeThread() *[threadWords]uint64

//go:wasmimport wasi_snapshot_preview1 random_get
//go:noescape
func randomGet(pointer unsafe.Pointer, length uint32) uint32

// threadWords is how far into the runtime's record of its one thread the state is looked for.
const threadWords = 256

// generatorState is chacha8rand.State: numbers that are ready, the key for further ones, and the index of the next.
type generatorState struct {
	ready [32]uint64
	key   [4]uint64
	next  uint32
}

// unseeded is nil once this instance has numbers of its own.
var unseeded *generatorState

func init() {
	thread := runtimeThread()
	for at := range threadWords - unsafe.Sizeof(generatorState{})/8 {
		state := (*generatorState)(unsafe.Pointer(&thread[at]))
		if state.gaveLast() && state.gaveLast() {
			unseeded = state
			return
		}
	}
	println("playwarden: with this release of Go, math/rand repeats in every call: use crypto/rand, or a newer SDK")
}

// gaveLast draws a number, and reports whether it came from this state.
func (s *generatorState) gaveLast() bool {
	if s.next > uint32(len(s.ready)) {
		return false
	}
	drawn := runtimeRand()
	index := s.next - 1
	return index < uint32(len(s.ready)) && s.ready[index] == drawn
}

// reseed replaces the ready numbers as well as the key, which is cheaper than making them from the key in Wasm.
func reseed() {
	if unseeded != nil {
		randomGet(unsafe.Pointer(unseeded), uint32(unsafe.Offsetof(unseeded.next)))
		unseeded.next = 0
		unseeded = nil
	}
}
