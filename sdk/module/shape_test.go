package module

import (
	"encoding/json"
	"net/netip"
	"reflect"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

// fill gives everything in v a value that is not empty.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString("\"é\\\n")
	case reflect.Int, reflect.Int64:
		v.SetInt(-7)
	case reflect.Uint8, reflect.Uint32, reflect.Uint64:
		v.SetUint('7') // Two of them are JSON, as a json.RawMessage must be.
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0))
		fill(v.Index(1))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), reflect.Zero(v.Type().Elem()))
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	}
}

func TestRequestsAreWrittenAsJSONWrites(t *testing.T) {
	var full, bare abi.BulkRequest
	fill(reflect.ValueOf(&full).Elem())
	bare.Ops = []abi.Op{{}, {Exec: &abi.Exec{Stdin: []byte{}, Env: map[string]string{}}}}
	for _, operation := range reflect.ValueOf(&bare.Ops[0]).Elem().Fields() {
		if operation.Kind() == reflect.Pointer {
			operation.Set(reflect.New(operation.Type().Elem()))
		}
	}
	for _, request := range []abi.BulkRequest{{}, full, bare} {
		want, _ := json.Marshal(request)
		got, err := requestShape.append(nil, reflect.ValueOf(&request).Elem())
		if err != nil || string(got) != string(want) || requestShape.field("ops").element.kind != reflect.Struct {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}

type embeddedArgs struct {
	Owner *string `json:"owner,omitempty"`
}

type plainArgs struct {
	embeddedArgs
	Name    string           `json:"name"`
	Force   bool             `json:"force"`
	Count   int              `json:"count"`
	Words   []string         `json:"words"`
	Inner   []embeddedArgs   `json:"inner"`
	Raw     json.RawMessage  `json:"raw"`
	Maybe   *json.RawMessage `json:"maybe"`
	Any     any              `json:"any"`
	Bytes   []byte           `json:"bytes"`
	Number  json.Number      `json:"number"`
	Address netip.Addr       `json:"address"`
	Next    *plainArgs       `json:"next"`
}

func TestArgumentsAreReadAsJSONReads(t *testing.T) {
	const whole = `{"owner":"é\n\ud800","name":"","force":true,"count":-12,"words":["a","]"],"inner":[{"owner":null},{}],"raw":{"a":[1]},"maybe":1,"other":[{}]}`
	plain := map[string]bool{whole: true, `{}`: true, `{"words":[],"force":false,"raw":null,"maybe":null}`: true}
	for _, text := range []string{
		`{"NAME":"a"}`, `{"n\u0061me":"a"}`, `{"name":1}`, `{"name":null}`, "{\"name\":\"\xff\"}", `{"name": "a"}`, `{"force":1}`, `{"count":1.5}`,
		`{"count":9223372036854775808}`, `{"count":"1"}`, `{"words":null}`, `{"words":"a"}`, `{"raw":NaN}`, `{"any":1}`, `{"bytes":"AA=="}`,
		`{"number":1}`, `{"address":"::1"}`, `{"next":{}}`, `null`, `[]`,
	} {
		plain[text] = false
	}
	for i := range whole {
		plain[whole[:i]] = false
	}
	s := shapeOf(reflect.TypeFor[plainArgs]())
	for text, wantPlain := range plain {
		var got, want plainArgs
		err := json.Unmarshal([]byte(text), &want)
		if read := s.decodePlain([]byte(text), &got); read != wantPlain || read && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("%s: got %+v, %v; want %+v, %v", text, got, read, want, err)
		}
	}
}

func TestStructsWithOtherTagsAreLeftToJSON(t *testing.T) {
	for _, v := range []any{
		struct{ Name string }{},
		struct{ *embeddedArgs }{},
		struct {
			N int `json:"n,string"`
		}{},
		struct {
			N int `json:"-"`
		}{},
		struct {
			embeddedArgs
			Owner string `json:"owner"`
		}{},
	} {
		if shapeOf(reflect.TypeOf(v)).kind != reflect.Invalid {
			t.Errorf("%T is taken for plain", v)
		}
	}
}
