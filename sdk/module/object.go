package module

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/playwarden/playwarden/sdk/internal/jsonwrite"
)

// Object is a JSON object that keeps its keys in order. The zero value is empty and ready to use.
//
// Values are encoded by encoding/json, except that a float64 stays a float even when it is whole, and that a nil
// []string, []any or []*Object is an empty list. Decoding gives each value as a json.RawMessage.
type Object struct {
	fields []field
}

// JSON is a value that goes into a result as it is written. Unlike a json.RawMessage it is not checked, so it may hold
// NaN, Infinity and -Infinity, which the engine reads as Python does. It must stand directly in an Object or a []any.
type JSON string

type field struct {
	key   string
	value any
}

// NewObject returns an empty object.
func NewObject() *Object { return new(Object) }

// Set gives a key its value, and returns o. A key that is already there keeps its place.
//
// It is not inlined, since a copy at each call would be hundreds of kilobytes for the engine to compile.
//
//go:noinline
func (o *Object) Set(key string, value any) *Object {
	if i := o.index(key); i >= 0 {
		o.fields[i].value = value
	} else {
		o.fields = append(o.fields, field{key, value})
	}
	return o
}

// Get returns a key's value, and whether it is there.
func (o *Object) Get(key string) (any, bool) {
	if i := o.index(key); i >= 0 {
		return o.fields[i].value, true
	}
	return nil, false
}

// Delete removes a key.
func (o *Object) Delete(key string) {
	if i := o.index(key); i >= 0 {
		o.fields = slices.Delete(o.fields, i, i+1)
	}
}

// Len returns the number of keys.
func (o *Object) Len() int { return len(o.fields) }

// All yields the keys and their values in order.
func (o *Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, f := range o.fields {
			if !yield(f.key, f.value) {
				return
			}
		}
	}
}

func (o *Object) index(key string) int {
	for i := range o.fields {
		if o.fields[i].key == key {
			return i
		}
	}
	return -1
}

// MarshalJSON implements json.Marshaler.
func (o *Object) MarshalJSON() ([]byte, error) { return appendValue(nil, o) }

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if first, err := decoder.Token(); err != nil || first == nil {
		return err
	} else if first != json.Delim('{') {
		return errors.New("expected a JSON object")
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		o.Set(fmt.Sprint(key), value)
	}
	return nil
}

func appendValue(buf []byte, value any) ([]byte, error) {
	switch v := value.(type) {
	case JSON:
		return append(buf, v...), nil
	case []*Object:
		return jsonwrite.List(buf, v, appendValue)
	case *Object:
		if v != nil {
			return jsonwrite.Object(buf, v.Len(), v.member, appendValue)
		}
	}
	return jsonwrite.Value(buf, value, appendValue)
}

func (o *Object) member(i int) (string, any) { return o.fields[i].key, o.fields[i].value }
