package callback

import (
	"iter"
	"strconv"

	"github.com/playwarden/playwarden/sdk/internal/jsontext"
)

// Value is a piece of valid JSON, such as Value(event.Result), that is read as far as it is asked about. The empty
// Value stands for something that is absent. Asking a value for what it does not have gives a zero.
type Value string

// Quote returns text as a JSON string.
func Quote(text string) Value {
	return Value(jsontext.AppendQuoted(make([]byte, 0, len(text)+2), text))
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v != "" && v[0] == '[' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v != "" && v[0] == '"' }

// Bool reports whether v is true.
func (v Value) Bool() bool { return v == "true" }

// Int returns a whole number.
func (v Value) Int() int {
	n, _ := strconv.Atoi(string(v))
	return n
}

// Text returns a string's text, "" for null, and the JSON of anything else.
func (v Value) Text() string {
	switch {
	case v == "null":
		return ""
	case !v.IsString():
		return string(v)
	}
	return jsontext.Unescape(string(v[1 : len(v)-1]))
}

// Get returns the value under one of an object's keys.
func (v Value) Get(key string) Value {
	for name, member := range v.Members() {
		if name == key {
			return member
		}
	}
	return ""
}

// Members yields an object's keys and values in order.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() {
			return
		}
		for key, rest := v[1:].cut(); key != ""; key, rest = rest.cut() {
			var member Value
			member, rest = rest.cut()
			if !yield(key.Text(), member) {
				return
			}
		}
	}
}

// Items yields an array's items.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			return
		}
		for item, rest := v[1:].cut(); item != ""; item, rest = rest.cut() {
			if !yield(item) {
				return
			}
		}
	}
}

// cut returns the next value inside a container, or "" at its end.
func (v Value) cut() (first, rest Value) {
	for v != "" && (v[0] == ',' || v[0] == ':' || v[0] <= ' ') {
		v = v[1:]
	}
	end := jsontext.ValueEnd(string(v))
	return v[:end], v[end:]
}
