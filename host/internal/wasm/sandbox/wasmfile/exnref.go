package wasmfile

import (
	"encoding/binary"
	"errors"
	"math"
)

// The imports from PollModule that a file with exceptions gets. Exceptions serves them.
const (
	// KeepName has no parameters, and returns an externref.
	KeepName = "keep"
	// RestoreName takes an externref, and has no results.
	RestoreName = "restore"
)

const (
	maxKeptBytes = 16 << 20
	// keptOverhead is about what an entry in the list and one in the map take.
	keptOverhead = 64
)

// Global is a mutable global of an instance.
type Global interface {
	Get() uint64
	Set(uint64)
}

// Exceptions is the engine's part in the exceptions of one instance. It turns the one in flight into an exnref and back.
//
// An exception that has at most 32 bits of values, as those of C, C++ and Rust do, is its own reference: thrown is the
// upper half, and the value the lower. A larger one is stored, and its reference is its place in the list, plus one.
// Nothing says when the guest has dropped a reference, so the list has a limit.
type Exceptions struct {
	thrown Global
	tags   [][]Global

	// kept has each exception as a row of 64-bit numbers: thrown, and then its values.
	kept       []string
	references map[string]uint64
	keptBytes  int
}

// Bind returns the Exceptions of an instance, which has its globals looked up by export.
func (g ExceptionGlobals) Bind(export func(name string) Global) *Exceptions {
	e := &Exceptions{tags: make([][]Global, len(g.Tags))}
	if g.Thrown != "" {
		e.thrown = export(g.Thrown)
	}
	for tag, names := range g.Tags {
		for _, name := range names {
			e.tags[tag] = append(e.tags[tag], export(name))
		}
	}
	return e
}

// InFlight reports, after a call has returned, whether an exception ended it. Its results are then meaningless.
func (e *Exceptions) InFlight() bool { return e.thrown != nil && e.thrown.Get() != 0 }

// Keep returns a reference to the exception in flight.
func (e *Exceptions) Keep() (uint64, error) {
	thrown := e.thrown.Get()
	slots := e.tags[thrown-1]
	switch {
	case len(slots) == 0:
		return thrown << 32, nil
	case len(slots) == 1 && slots[0].Get() <= math.MaxUint32:
		return thrown<<32 | slots[0].Get(), nil
	}
	row := binary.LittleEndian.AppendUint64(nil, thrown)
	for _, slot := range slots {
		row = binary.LittleEndian.AppendUint64(row, slot.Get())
	}
	if reference, known := e.references[string(row)]; known {
		return reference, nil
	}
	e.keptBytes += len(row) + keptOverhead
	if e.keptBytes > maxKeptBytes {
		return 0, errors.New("it holds more than 16 MiB of caught exceptions")
	}
	if e.references == nil {
		e.references = map[string]uint64{}
	}
	key := string(row)
	e.kept = append(e.kept, key)
	e.references[key] = uint64(len(e.kept))
	return uint64(len(e.kept)), nil
}

// Restore puts an exception in flight again. The guest has no references but null and those that Keep gave it.
func (e *Exceptions) Restore(reference uint64) error {
	if reference == 0 {
		return errors.New("it threw a null reference")
	}
	if thrown := reference >> 32; thrown != 0 {
		e.thrown.Set(thrown)
		for _, slot := range e.tags[thrown-1] {
			slot.Set(reference & math.MaxUint32)
		}
		return nil
	}
	row := []byte(e.kept[reference-1])
	thrown := binary.LittleEndian.Uint64(row)
	e.thrown.Set(thrown)
	for i, slot := range e.tags[thrown-1] {
		slot.Set(binary.LittleEndian.Uint64(row[8*(i+1):]))
	}
	return nil
}

// Forget drops the stored exceptions. That is safe between the calls of a Cloneable module, which has nowhere to
// keep a reference.
func (e *Exceptions) Forget() { e.kept, e.references, e.keptBytes = nil, nil, 0 }
