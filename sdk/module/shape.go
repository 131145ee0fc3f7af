package module

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/playwarden/playwarden/sdk/internal/jsontext"
)

// shape is what a type looks like in JSON, worked out while the program starts. With it, arguments are read and
// requests written in a fraction of the time that encoding/json takes in Wasm. It knows only the plain cases, and
// leaves the rest to that package, so both give the same values.
type shape struct {
	// kind is Invalid for a type that is not plain.
	kind reflect.Kind
	// decodesItself says that the type has an UnmarshalJSON.
	decodesItself bool
	element       *shape
	fields        []shapeField
}

type shapeField struct {
	*shape
	name      string
	index     []int
	omitEmpty bool
	// offset is where it lies in the outermost struct.
	offset uintptr
}

// shapeOf describes a type, which lies within the given others.
func shapeOf(t reflect.Type, within ...reflect.Type) *shape {
	if t == reflect.TypeFor[json.Number]() || slices.Contains(within, t) {
		return &shape{}
	}
	if t.PkgPath() != "" || t.Kind() == reflect.Struct { // No other type has methods of its own.
		switch reflect.New(t).Interface().(type) {
		case json.Unmarshaler:
			return &shape{decodesItself: true}
		case json.Marshaler, encoding.TextMarshaler, encoding.TextUnmarshaler:
			return &shape{}
		}
	}
	s := &shape{kind: t.Kind()}
	switch s.kind {
	case reflect.Bool, reflect.String, reflect.Int, reflect.Int64, reflect.Uint32:
	case reflect.Pointer, reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return &shape{}
		}
		s.element = shapeOf(t.Elem(), append(within, t)...)
	case reflect.Struct:
		if !s.addFields(t, shapeField{}, append(within, t)) {
			return &shape{}
		}
	default:
		return &shape{}
	}
	return s
}

// addFields takes the fields of a struct, and of those that it embeds. It reports whether all have plain tags.
func (s *shape) addFields(t reflect.Type, above shapeField, within []reflect.Type) bool {
	for field := range t.Fields() {
		place := shapeField{index: slices.Concat(above.index, field.Index), offset: above.offset + field.Offset}
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous:
			if field.Tag != "" || field.Type.Kind() != reflect.Struct || !s.addFields(field.Type, place, within) {
				return false
			}
		case !field.IsExported():
		case !isPlainName(name) || s.field(name) != nil || option != "" && option != "omitempty":
			return false
		default:
			place.shape, place.name, place.omitEmpty = shapeOf(field.Type, within...), name, option != ""
			s.fields = append(s.fields, place)
		}
	}
	return true
}

// isPlainName reports whether a name can match only itself, though encoding/json ignores case.
func isPlainName[T string | []byte](name T) bool {
	for i := range len(name) {
		if c := name[i]; (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '_' {
			return false
		}
	}
	return len(name) > 0
}

func (s *shape) field(name string) *shapeField {
	for i := range s.fields {
		if s.fields[i].name == name {
			return &s.fields[i]
		}
	}
	return nil
}

// append writes a value of the shape, which must be addressable.
func (s *shape) append(out []byte, v reflect.Value) (_ []byte, err error) {
	switch s.kind {
	case reflect.Bool:
		return strconv.AppendBool(out, v.Bool()), nil
	case reflect.String:
		return jsontext.AppendQuoted(out, v.String()), nil
	case reflect.Int, reflect.Int64:
		return strconv.AppendInt(out, v.Int(), 10), nil
	case reflect.Uint32:
		return strconv.AppendUint(out, v.Uint(), 10), nil
	case reflect.Struct:
		return s.appendFields(out, v)
	case reflect.Invalid:
		encoded, err := json.Marshal(v.Interface())
		return append(out, encoded...), err
	}
	if v.IsNil() {
		return append(out, "null"...), nil
	}
	if s.kind == reflect.Pointer {
		return s.element.append(out, v.Elem())
	}
	out = append(out, '[')
	for i := 0; i < v.Len() && err == nil; i++ {
		if i > 0 {
			out = append(out, ',')
		}
		out, err = s.element.append(out, v.Index(i))
	}
	return append(out, ']'), err
}

func (s *shape) appendFields(out []byte, v reflect.Value) (_ []byte, err error) {
	out = append(out, '{')
	start, base := len(out), unsafe.Pointer(v.UnsafeAddr())
	for i := 0; i < len(s.fields) && err == nil; i++ {
		field := &s.fields[i]
		// All but one of an operation's thirty pointers are nil, and reflection is slow to tell.
		if field.omitEmpty && field.kind == reflect.Pointer && *(*unsafe.Pointer)(unsafe.Add(base, field.offset)) == nil {
			continue
		}
		member := v.FieldByIndex(field.index)
		if field.omitEmpty && isEmpty(member) {
			continue
		}
		if len(out) > start {
			out = append(out, ',')
		}
		out = append(append(append(out, '"'), field.name...), '"', ':')
		out, err = field.append(out, member)
	}
	return append(out, '}'), err
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.Array:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

// decodePlain fills the zero value that into points at, and reports whether it could. If not, the value means nothing.
func (s *shape) decodePlain(data []byte, into any) bool {
	in := scanner{data: data}
	s.read(&in, reflect.ValueOf(into).Elem())
	return in.whole() && utf8.Valid(data)
}

func (s *shape) read(in *scanner, into reflect.Value) {
	switch s.kind {
	case reflect.Bool:
		if in.accept("true") {
			into.SetBool(true)
		} else {
			in.expect("false")
		}
	case reflect.String:
		into.SetString(in.text())
	case reflect.Int, reflect.Int64:
		n, err := strconv.ParseInt(string(in.skip()), 10, 64)
		in.lost = in.lost || err != nil || into.OverflowInt(n)
		into.SetInt(n)
	case reflect.Pointer:
		if !in.accept("null") {
			into.Set(reflect.New(into.Type().Elem()))
			s.element.read(in, into.Elem())
		}
	case reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), 0, 0))
		in.list(func() {
			last := into.Len()
			into.Grow(1)
			into.SetLen(last + 1)
			s.element.read(in, into.Index(last))
		})
	case reflect.Struct:
		in.object(func(key []byte) {
			if field := s.field(string(key)); field != nil {
				field.read(in, into.FieldByIndex(field.index))
				return
			}
			in.skip()
			in.lost = in.lost || !isPlainName(key)
		})
	default:
		in.lost = in.lost || !s.decodesItself
		if !in.lost {
			in.decode(into.Addr().Interface())
		}
	}
}
