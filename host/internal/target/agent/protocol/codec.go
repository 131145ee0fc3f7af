package protocol

import (
	"encoding/binary"
	"reflect"
)

// Requests and replies are Go values in a binary form that follows their types, which both sides share because the
// engine brings its own agent. JSON would cost an agent that lives for one run a tenth of its time.
//
//	number         a varint; a boolean is 0 or 1
//	string, bytes  the length, and the bytes
//	pointer        0, or 1 and the value
//	list, map      the length, and each element, or each key and its value
//	struct         for each field that is not zero, its place from 1 and its value; then 0
//
// Functions and unexported fields do not travel. No type may contain itself, so the types bound the depth.

func appendValue(out []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		return appendBool(out, v.Bool())
	case reflect.Int, reflect.Int64:
		return binary.AppendVarint(out, v.Int())
	case reflect.Uint32, reflect.Uint64:
		return binary.AppendUvarint(out, v.Uint())
	case reflect.String:
		return append(appendLength(out, v.Len()), v.String()...)
	case reflect.Pointer:
		out = appendBool(out, !v.IsNil())
		if !v.IsNil() {
			out = appendValue(out, v.Elem())
		}
	case reflect.Slice:
		out = appendLength(out, v.Len())
		if isBytes(v) {
			return append(out, v.Bytes()...)
		}
		for i := range v.Len() {
			out = appendValue(out, v.Index(i))
		}
	case reflect.Map:
		out = appendLength(out, v.Len())
		for key, element := range v.Seq2() {
			out = appendValue(appendValue(out, key), element)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); !field.IsZero() && travels(field) {
				out = appendValue(appendLength(out, i+1), field)
			}
		}
		out = append(out, 0)
	default:
		panic("the agent's protocol has no form for " + v.Type().String())
	}
	return out
}

func appendBool(out []byte, b bool) []byte {
	if b {
		return append(out, 1)
	}
	return append(out, 0)
}

func appendLength(out []byte, n int) []byte { return binary.AppendUvarint(out, uint64(n)) }

func isBytes(slice reflect.Value) bool { return slice.Type().Elem().Kind() == reflect.Uint8 }

func travels(field reflect.Value) bool { return field.Kind() != reflect.Func && field.CanInterface() }

// valueReader reads what appendValue wrote. After an error it reads only zeros.
type valueReader struct {
	data []byte
	// elements is how many more the lists and maps may have.
	elements int
	err      error
}

func (r *valueReader) fail(format string, args ...any) {
	if r.err == nil {
		r.data, r.err = nil, malformed(format, args...)
	}
}

func (r *valueReader) unsigned() uint64 {
	n, size := binary.Uvarint(r.data)
	r.pass(size)
	return n
}

func (r *valueReader) signed() int64 {
	n, size := binary.Varint(r.data)
	r.pass(size)
	return n
}

// pass moves on after a varint, whose size is not positive if it is broken.
func (r *valueReader) pass(size int) {
	if size <= 0 {
		r.fail("a broken number")
		return
	}
	r.data = r.data[size:]
}

// length reads the number of things that follow, each of which takes at least a byte.
func (r *valueReader) length() int {
	n := r.unsigned()
	if n > uint64(len(r.data)) {
		r.fail("a length of %d, with %d bytes left", n, len(r.data))
		return 0
	}
	return int(n)
}

// bytes returns a part of the data, not a copy.
func (r *valueReader) bytes() (taken []byte) {
	n := r.length()
	taken, r.data = r.data[:n:n], r.data[n:]
	return taken
}

func (r *valueReader) count() int {
	n := r.length()
	if n > r.elements {
		r.fail("lists with too many elements")
		return 0
	}
	r.elements -= n
	return n
}

// read fills a value that is zero.
func (r *valueReader) read(into reflect.Value) {
	switch into.Kind() {
	case reflect.Bool:
		into.SetBool(r.unsigned() != 0)
	case reflect.Int, reflect.Int64:
		into.SetInt(r.signed())
	case reflect.Uint32, reflect.Uint64:
		into.SetUint(r.unsigned())
	case reflect.String:
		into.SetString(string(r.bytes()))
	case reflect.Pointer:
		if r.unsigned() != 0 {
			into.Set(reflect.New(into.Type().Elem()))
			r.read(into.Elem())
		}
	case reflect.Slice:
		r.readList(into)
	case reflect.Map:
		r.readMap(into)
	case reflect.Struct:
		r.readStruct(into)
	}
}

func (r *valueReader) readList(into reflect.Value) {
	if isBytes(into) {
		into.SetBytes(r.bytes())
		return
	}
	n := r.count()
	into.Grow(n)
	into.SetLen(n)
	for i := range n {
		r.read(into.Index(i))
	}
}

func (r *valueReader) readMap(into reflect.Value) {
	into.Set(reflect.MakeMap(into.Type()))
	for range r.count() {
		key, element := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		r.read(key)
		r.read(element)
		into.SetMapIndex(key, element)
	}
}

func (r *valueReader) readStruct(into reflect.Value) {
	last := uint64(0)
	for place := r.unsigned(); place != 0; place = r.unsigned() {
		if place <= last || place > uint64(into.NumField()) || !travels(into.Field(int(place-1))) {
			r.fail("the field %d of %s", place, into.Type())
			return
		}
		r.read(into.Field(int(place - 1)))
		last = place
	}
}
