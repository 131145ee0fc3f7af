package wasmfile

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errTruncated = errors.New("it ends too early")

// reader decodes the binary format's primitives. After its first error it is empty and returns zeros, so callers
// check err once, when they are done.
type reader struct {
	data []byte
	pos  int
	err  error
	// refuseExceptions is set for code that is copied as it is, where an exnref would stay one.
	refuseExceptions bool
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.pos = len(r.data)
}

func (r *reader) failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

func (r *reader) more() bool { return r.pos < len(r.data) }

// finish returns the first error, or one for bytes that were not read.
func (r *reader) finish() error {
	if r.more() {
		r.failf("it has %d stray bytes", len(r.data)-r.pos)
	}
	return r.err
}

// since returns what was read from the position start on.
func (r *reader) since(start int) []byte { return r.data[start:r.pos] }

func (r *reader) byte() byte {
	if !r.more() {
		r.fail(errTruncated)
		return 0
	}
	r.pos++
	return r.data[r.pos-1]
}

func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)-r.pos) {
		r.fail(errTruncated)
		return nil
	}
	r.pos += int(n)
	return r.since(r.pos - int(n))
}

// sized reads bytes that follow their length.
func (r *reader) sized() []byte { return r.take(r.u32()) }

func (r *reader) u32() uint32 {
	var n uint32
	for shift := 0; shift < 35; shift += 7 {
		b := r.byte()
		if shift == 28 && b > 0x0f {
			break
		}
		n |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	r.failf("a number is too large")
	return 0
}

// signed reads a signed number of at most the given bits.
func (r *reader) signed(bits int) int64 {
	var n int64
	for shift := 0; shift < bits; shift += 7 {
		b := r.byte()
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			unused := max(0, 64-shift-7)
			return n << unused >> unused
		}
	}
	r.failf("a number is too large")
	return 0
}

// count reads the length of a vector. Each entry takes a byte at least, so a false length cannot waste memory.
func (r *reader) count() uint32 {
	n := r.u32()
	if uint64(n) > uint64(len(r.data)-r.pos) {
		r.fail(errTruncated)
		return 0
	}
	return n
}

// index reads an index into something that has limit entries.
func (r *reader) index(what string, limit int) uint32 {
	n := r.u32()
	if uint64(n) >= uint64(limit) {
		r.failf("it names %s %d, which does not exist", what, n)
		return 0
	}
	return n
}

func appendU32(buf []byte, n uint32) []byte { return binary.AppendUvarint(buf, uint64(n)) }

// appendI32 appends a number that is not negative in the signed form.
func appendI32(buf []byte, n uint32) []byte { return appendSigned(buf, int64(n)) }

func appendSigned(buf []byte, n int64) []byte {
	for ; n >= 0x40 || n < -0x40; n >>= 7 {
		buf = append(buf, byte(n)|0x80)
	}
	return append(buf, byte(n)&0x7f)
}

func appendSized[T string | []byte](buf []byte, data T) []byte {
	return append(appendU32(buf, uint32(len(data))), data...)
}

// vector builds a section that is a list of entries.
type vector struct {
	count   uint32
	entries []byte
}

func (v *vector) add(entry []byte) {
	v.count++
	v.entries = append(v.entries, entry...)
}

func (v *vector) bytes() []byte { return append(appendU32(nil, v.count), v.entries...) }

// extended returns a section that has been found sound, with more entries.
func extended(section []byte, entries ...[]byte) []byte {
	r := reader{data: section}
	v := vector{count: r.u32()}
	v.entries = append(v.entries, r.data[r.pos:]...)
	for _, entry := range entries {
		v.add(entry)
	}
	return v.bytes()
}
