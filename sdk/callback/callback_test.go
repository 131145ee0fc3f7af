package callback

import (
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/playwarden/playwarden/abi"
)

// fill gives every field a value, so that one added to the ABI cannot be forgotten here.
func fill(v reflect.Value, n *int64) {
	*n++
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), n)
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes([]byte(`{"a":["}",{"b":null}]}`))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), n)
		fill(v.Index(1), n)
	case reflect.String:
		v.SetString("\"]\\\n<" + string(rune('A'+*n)))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(*n)
	}
}

func TestEveryFieldOfAnEventIsDecoded(t *testing.T) {
	want := new(abi.Event)
	fill(reflect.ValueOf(want).Elem(), new(int64))
	line, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	got := decodeEvent(Value(`{"future": [{"type": "x"}], ` + string(line[1:]) + "\n"))
	if again, _ := json.Marshal(got); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %s\nwant %s", again, line)
	}
}

func TestTextAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		data, _ := json.Marshal(text)
		var back string
		if err := json.Unmarshal([]byte(Quote(text)), &back); err != nil || back != text || Value(data).Text() != text {
			t.Fatalf("%q: quoted %s, read %q", text, Quote(text), Value(data).Text())
		}
	})
	if got := Value(`"\ud83d\ude00\udcff\/"`).Text(); got != "😀\ufffd/" {
		t.Errorf("surrogates: %q", got)
	}
}
