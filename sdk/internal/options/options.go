// Package options decodes a plugin's options into its own struct. It is encoding/json, without two ways in which that
// is silently wrong for options.
package options

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
)

// Decoder returns a function that decodes into an A. A field without a tag, such as SSHKeyFile, gets the option
// ssh_key_file. In an any, an integer that a float64 would round is a json.Number.
func Decoder[A any]() func(data []byte, into *A) error {
	t := reflect.TypeFor[A]()
	renames := hasUntagged(t, map[reflect.Type]bool{})
	return func(data []byte, into *A) error {
		if renames {
			data = rename(data, t)
		}
		if !hasLongNumber(data) {
			return json.Unmarshal(data, into)
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err := decoder.Decode(into)
		restoreFloats(reflect.ValueOf(into))
		return err
	}
}

func isContainer(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

func decodesItself(t reflect.Type) bool {
	_, ok := reflect.New(t).Interface().(json.Unmarshaler)
	return ok
}

func tagOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// hasUntagged reports whether any field in a type has no name in its tag, and may stand for several words.
func hasUntagged(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || decodesItself(t) {
		return false
	}
	seen[t] = true
	if isContainer(t) {
		return hasUntagged(t.Elem(), seen)
	}
	if t.Kind() != reflect.Struct {
		return false
	}
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous && (tagOf(field) == "" && hasWords(field.Name) || hasUntagged(field.Type, seen)) {
			return true
		}
	}
	return false
}

func hasWords(name string) bool {
	return strings.ContainsAny(name[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
}

// rename gives keys the names of their fields. What does not fit the type stays as it is, for the decoder to report.
func rename(data json.RawMessage, t reflect.Type) json.RawMessage {
	var items []json.RawMessage
	var members map[string]json.RawMessage
	var renamed any
	switch kind := t.Kind(); {
	case !bytes.ContainsAny(data, "_-") || !hasUntagged(t, map[reflect.Type]bool{}):
		return data
	case kind == reflect.Pointer:
		return rename(data, t.Elem())
	case kind == reflect.Struct && json.Unmarshal(data, &members) == nil:
		renamed = renameFields(members, reflect.VisibleFields(t))
	case kind == reflect.Map && json.Unmarshal(data, &members) == nil:
		for key, member := range members {
			members[key] = rename(member, t.Elem())
		}
		renamed = members
	case (kind == reflect.Slice || kind == reflect.Array) && json.Unmarshal(data, &items) == nil:
		for i, item := range items {
			items[i] = rename(item, t.Elem())
		}
		renamed = items
	default:
		return data
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(renamed) // All of it was JSON a moment ago.
	return out.Bytes()
}

func renameFields(members map[string]json.RawMessage, fields []reflect.StructField) map[string]json.RawMessage {
	renamed := make(map[string]json.RawMessage, len(members))
	for key, member := range members {
		field, found := fieldFor(key, fields)
		if found {
			member = rename(member, field.Type)
		}
		// An option that is spelled as the field is keeps it.
		if _, taken := members[joined(key)]; found && tagOf(field) == "" && !taken {
			key = field.Name
		}
		renamed[key] = member
	}
	return renamed
}

func joined(key string) string { return strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", "") }

// fieldFor prefers the field that encoding/json would choose.
func fieldFor(key string, fields []reflect.StructField) (best reflect.StructField, found bool) {
	for _, field := range fields {
		switch tag := tagOf(field); {
		case !field.IsExported() || field.Anonymous && tag == "":
		case strings.EqualFold(tag, key), tag == "" && strings.EqualFold(field.Name, key):
			return field, true
		case tag == "" && strings.EqualFold(field.Name, joined(key)):
			best, found = field, true
		}
	}
	return best, found
}

// hasLongNumber reports whether there are more digits in a row than a float64 always keeps.
func hasLongNumber(data []byte) bool {
	const exactDigits = 15
	run := 0
	for _, c := range data {
		if c < '0' || c > '9' {
			run = 0
		} else if run++; run > exactDigits {
			return true
		}
	}
	return false
}

// restoreFloats makes a float64 again of each json.Number in an any that loses nothing by it.
func restoreFloats(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		if !v.CanSet() {
			return
		}
		number, isNumber := v.Interface().(json.Number)
		if !isNumber {
			restoreFloats(v.Elem())
			return
		}
		const largestExact = 1 << 53
		whole, wholeErr := number.Int64()
		exact := wholeErr == nil && whole >= -largestExact && whole <= largestExact
		if float, err := number.Float64(); err == nil && (exact || strings.ContainsAny(string(number), ".eE")) {
			v.Set(reflect.ValueOf(float))
		}
	case reflect.Pointer:
		restoreFloats(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() || field.Anonymous {
				restoreFloats(v.Field(i))
			}
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			restoreFloats(v.Index(i))
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			item := reflect.New(v.Type().Elem()).Elem()
			item.Set(v.MapIndex(key))
			restoreFloats(item)
			v.SetMapIndex(key, item)
		}
	}
}
