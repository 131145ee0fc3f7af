// Package jsonwrite encodes what modules and functions return. It writes the commonest types by itself, because
// reflection is slow in Wasm, and differs from encoding/json in that a whole float64 stays a float and a nil list is
// an empty one.
package jsonwrite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/playwarden/playwarden/sdk/internal/jsontext"
)

// Encoder appends one value. Each kind of plugin has its own, which knows that kind's types and leaves the rest to Value.
type Encoder func(buf []byte, value any) ([]byte, error)

// Value appends a value. The items of a list go through encode.
func Value(buf []byte, value any, encode Encoder) ([]byte, error) {
	switch v := value.(type) {
	case bool:
		return strconv.AppendBool(buf, v), nil
	case int:
		return strconv.AppendInt(buf, int64(v), 10), nil
	case int64:
		return strconv.AppendInt(buf, v, 10), nil
	case uint64:
		return strconv.AppendUint(buf, v, 10), nil
	case string:
		return jsontext.AppendQuoted(buf, v), nil
	case []string:
		return List(buf, v, encode)
	case []any:
		return List(buf, v, encode)
	}
	encoded, err := json.Marshal(value)
	if _, float := value.(float64); float && !bytes.ContainsAny(encoded, ".e") {
		encoded = append(encoded, ".0"...)
	}
	return append(buf, encoded...), err
}

// List appends a list.
func List[T any](buf []byte, items []T, encode Encoder) (_ []byte, err error) {
	buf = append(buf, '[')
	for i, item := range items {
		if i > 0 {
			buf = append(buf, ',')
		}
		buf, err = encode(buf, item)
		if err != nil {
			return nil, err
		}
	}
	return append(buf, ']'), nil
}

// Object appends an object with so many members, which it asks for by their index.
func Object(buf []byte, count int, member func(i int) (key string, value any), encode Encoder) (_ []byte, err error) {
	buf = append(buf, '{')
	for i := range count {
		if i > 0 {
			buf = append(buf, ',')
		}
		key, value := member(i)
		buf, err = encode(append(jsontext.AppendQuoted(buf, key), ':'), value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return append(buf, '}'), nil
}
