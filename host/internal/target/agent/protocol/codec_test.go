package protocol

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// fill gives every part of v a value, so that a field which cannot travel is noticed when a message gains it.
func fill(t *testing.T, v reflect.Value, depth int) {
	if depth > 20 {
		t.Fatalf("%s contains itself, or lies in a type that does", v.Type())
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(math.MinInt64)
	case reflect.Uint8, reflect.Uint32, reflect.Uint64:
		v.SetUint(math.MaxUint64)
	case reflect.String:
		v.SetString("\x00é\xff")
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), depth+1)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2)) // The first stays zero.
		fill(t, v.Index(1), depth+1)
	case reflect.Map:
		element := reflect.New(v.Type().Elem()).Elem()
		fill(t, element, depth+1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), element)
	case reflect.Struct:
		for about, field := range v.Fields() {
			if about.IsExported() || about.Anonymous {
				fill(t, field, depth+1)
			}
		}
	case reflect.Func:
	default:
		t.Fatalf("there is no form for %s", v.Type())
	}
}

func TestEveryFieldTravels(t *testing.T) {
	for _, message := range []any{&request{}, &abi.Reply{}, &ops.NodeReply{}} {
		sent := reflect.ValueOf(message).Elem()
		fill(t, sent, 0)
		data := appendValue(nil, sent)
		read := func(data []byte) (any, error) {
			got := reflect.New(sent.Type()).Interface()
			return got, newDecoder(bytes.NewReader(appendChunk(nil, data))).value(got, maxMessage, maxElements)
		}
		if got, err := read(data); err != nil || !reflect.DeepEqual(got, message) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, message)
		}
		for end := range data {
			if _, err := read(data[:end]); !errors.Is(err, ErrMalformed) {
				t.Errorf("%d of the %d bytes of %s gave %v", end, len(data), sent.Type(), err)
			}
		}
	}
}
