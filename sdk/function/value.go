package function

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/jsonwrite"
)

// Object is a dictionary that keeps its keys in order. The zero value is empty and ready to use.
//
// A value that JSON has no form for, such as a date, is an Object with one key: see abi.TagDate.
type Object struct {
	keys   []string
	values map[string]any
}

// Set gives a key its value, and returns o. A key that is already there keeps its place.
func (o *Object) Set(key string, value any) *Object {
	if o.values == nil {
		o.values = map[string]any{}
	}
	if !o.Has(key) {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
	return o
}

// Get returns a key's value, or nil.
func (o *Object) Get(key string) any { return o.values[key] }

// Has reports whether a key is there.
func (o *Object) Has(key string) bool {
	_, found := o.values[key]
	return found
}

// Delete removes a key.
func (o *Object) Delete(key string) {
	delete(o.values, key)
	o.keys = slices.DeleteFunc(slices.Clone(o.keys), func(other string) bool { return other == key }) // All may be going through them.
}

// Len returns the number of keys.
func (o *Object) Len() int { return len(o.keys) }

// All yields the keys and their values in order.
func (o *Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, key := range o.keys {
			if o.Has(key) && !yield(key, o.values[key]) {
				return
			}
		}
	}
}

// MarshalJSON implements json.Marshaler.
func (o *Object) MarshalJSON() ([]byte, error) { return appendValue(nil, o) }

// UnmarshalJSON implements json.Unmarshaler, with the values that Parse gives.
func (o *Object) UnmarshalJSON(data []byte) error {
	value, err := Parse(data)
	parsed, ok := value.(*Object)
	if !ok {
		return errors.Join(errors.New("expected a dictionary"), err)
	}
	*o = *parsed
	return nil
}

// Parse reads JSON as nil, bool, int64, float64, string, []any or *Object. An integer beyond int64 is a json.Number.
// Returned from a plugin, these are the values that they were.
func Parse(data []byte) (any, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(any))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return parseNext(decoder), nil
}

// parseNext meets no errors, since the text is valid.
func parseNext(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	var value any
	switch token {
	case json.Delim('['):
		items := []any{}
		for decoder.More() {
			items = append(items, parseNext(decoder))
		}
		value = items
	case json.Delim('{'):
		object := new(Object)
		for decoder.More() {
			key, _ := parseNext(decoder).(string)
			object.Set(key, parseNext(decoder))
		}
		value = object
	default:
		return scalar(token)
	}
	_, _ = decoder.Token()
	return value
}

func scalar(token json.Token) any {
	number, ok := token.(json.Number)
	if !ok {
		return token
	}
	if whole, err := number.Int64(); err == nil {
		return whole
	}
	if float, err := number.Float64(); err == nil && strings.ContainsAny(string(number), ".eE") {
		return float
	}
	return number
}

// decode fills in a function's parameter. Deeper inside it, an any gets json.Number for numbers, so that none is rounded.
func decode(data []byte, into any) (err error) {
	switch into := into.(type) {
	case *any:
		*into, err = Parse(data)
		return err
	case *[]any:
		value, err := Parse(data)
		items, ok := value.([]any)
		if !ok {
			return errors.Join(errors.New("expected a list"), err)
		}
		*into = items
		return nil
	case *string, *bool, *int, *int64, *float64, **Object:
		if string(data) == "null" { // encoding/json would take it for the zero value.
			return errors.New("it is null")
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func appendValue(buf []byte, value any) ([]byte, error) {
	switch v := value.(type) {
	case []float64:
		return jsonwrite.List(buf, v, appendValue)
	case *Object:
		if v != nil {
			return jsonwrite.Object(buf, v.Len(), v.member, appendValue)
		}
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return appendValue(buf, new(Object).Set(abi.TagFloat, strings.ToLower(strings.TrimPrefix(fmt.Sprint(v), "+"))))
		}
	}
	return jsonwrite.Value(buf, value, appendValue)
}

func (o *Object) member(i int) (string, any) { return o.keys[i], o.values[o.keys[i]] }
