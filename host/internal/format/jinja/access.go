package jinja

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// walker is an expression that can give a list or a dictionary whose contents are still raw, with the Vars that
// resolve them. So a chain such as a.b[0] works out nothing but its own way.
type walker interface {
	walk(*frame) (v any, owner Vars, err error)
}

func (f *frame) walk(e expr) (any, Vars, error) {
	if w, ok := e.(walker); ok {
		return w.walk(f)
	}
	v, err := e.eval(f)
	return v, nil, err
}

func (s *state) resolve(v any, owner Vars) any {
	switch {
	case owner == nil || !value.IsRaw(v):
		return v
	case s.private:
		return s.resolveInPlace(v, owner)
	}
	return owner.Resolve(v)
}

// open resolves a value, unless it is a container. It returns the owner that is still needed.
func (s *state) open(v any, owner Vars) (any, Vars) {
	if owner != nil && isRawScalar(v) {
		return s.own(owner.Resolve(v)), nil
	}
	return v, owner
}

func isRawScalar(v any) bool {
	switch v.(type) {
	case *value.Template, *value.Encrypted:
		return true
	}
	return false
}

type nameExpr struct{ name string }

func (e *nameExpr) eval(f *frame) (any, error) {
	v, owner, err := e.walk(f)
	return f.resolve(v, owner), err
}

func (e *nameExpr) walk(f *frame) (any, Vars, error) {
	if v, ok := f.local(e.name); ok {
		return v, nil, nil
	}
	if e.name == "self" {
		return blockSet{f.doc}, nil, nil
	}
	if !f.doc.isolated {
		if v, owner, ok := f.variable(f.host, e.name); ok {
			return v, owner, nil
		}
	}
	if v, ok := globals[e.name]; ok {
		return v, nil, nil
	}
	return &value.Undefined{Reason: "'" + e.name + "' is undefined"}, nil, nil
}

type attrExpr struct {
	of   expr
	name string
}

func (e *attrExpr) eval(f *frame) (any, error) {
	v, owner, err := e.walk(f)
	return f.resolve(v, owner), err
}

func (e *attrExpr) walk(f *frame) (any, Vars, error) {
	of, owner, err := f.walk(e.of)
	if err == nil && of == (blank{}) {
		err = errBlank
	}
	if err != nil {
		return nil, nil, err
	}
	v, owner := f.attr(of, owner, e.name)
	return v, owner, nil
}

type itemExpr struct{ of, key expr }

func (e *itemExpr) eval(f *frame) (any, error) {
	v, owner, err := e.walk(f)
	return f.resolve(v, owner), err
}

func (e *itemExpr) walk(f *frame) (any, Vars, error) {
	of, owner, err := f.walk(e.of)
	if err != nil {
		return nil, nil, err
	}
	key, err := e.key.eval(f)
	if err != nil {
		return nil, nil, err
	}
	switch of.(type) {
	case *value.Undefined:
		return of, nil, nil
	case blank:
		return nil, nil, errBlank
	}
	if missing, ok := key.(*value.Undefined); ok {
		return nil, nil, missing
	}
	v, owner := f.item(of, owner, key)
	return v, owner, nil
}

// Attr is v.name.
func (s *state) Attr(v any, name string) any { return s.resolve(s.attr(v, nil, name)) }

// Item is v[key].
func (s *state) Item(v, key any) any { return s.resolve(s.item(v, nil, key)) }

// attr prefers an attribute, such as a method, to an entry of the same name.
func (s *state) attr(of any, owner Vars, name string) (any, Vars) {
	if v, ok := s.attribute(of, owner, name); ok {
		return v, nil
	}
	if v, owner, ok := s.named(of, owner, name); ok {
		return v, owner
	}
	return absent(of, name), nil
}

// item prefers an entry to an attribute of the same name.
func (s *state) item(of any, owner Vars, key any) (any, Vars) {
	if v, owner, ok := s.entry(of, owner, key); ok {
		return v, owner
	}
	if name, ok := value.AsString(key); ok {
		if v, ok := s.attribute(of, owner, name); ok {
			return v, nil
		}
	}
	return absent(of, key), nil
}

func absent(of, key any) *value.Undefined {
	if missing, ok := of.(*value.Undefined); ok {
		return missing
	}
	if explains, ok := of.(interface{ Absent(key any) string }); ok {
		return &value.Undefined{Reason: explains.Absent(key)}
	}
	return &value.Undefined{Reason: "object of type '" + value.TypeName(of) + "' has no attribute " + value.Repr(key)}
}

// named returns what a dictionary holds under a name.
func (s *state) named(of any, owner Vars, name string) (any, Vars, bool) {
	switch of := of.(type) {
	case *value.Map:
		raw, ok := of.Get(name)
		v, next := s.open(raw, owner)
		if s.private && next != owner {
			of.Set(name, v)
		}
		return v, next, ok
	case Vars:
		return s.variable(of, name)
	case value.Mapping:
		v, ok := of.Lookup(name)
		return s.own(v), nil, ok
	}
	return nil, nil, false
}

// entry returns what a dictionary or a sequence holds under a key.
func (s *state) entry(of any, owner Vars, key any) (any, Vars, bool) {
	if name, ok := value.AsString(key); ok {
		return s.named(of, owner, name)
	}
	if m, ok := of.(*value.Map); ok {
		raw, ok := m.GetKey(key)
		v, next := s.open(raw, owner)
		if s.private && next != owner {
			m.Set(key, v)
		}
		return v, next, ok
	}
	i, ok := asIndex(key)
	length, _ := value.Length(of)
	if i < 0 {
		i += length
	}
	if !ok || i < 0 || i >= length {
		return nil, nil, false
	}
	switch of := of.(type) {
	case *value.List:
		v, next := s.open(of.Items[i], owner)
		if s.private {
			of.Items[i] = v
		}
		return v, next, true
	case value.Tuple:
		return of[i], nil, true
	case string, value.Markup, value.Vaulted:
		return substring(of, span{i, i + 1, 1}), nil, true
	case value.Bytes:
		return int(of[i]), nil, true
	case span:
		return of.at(i), nil, true
	case *value.NamedTuple:
		return of.Tuple[i], nil, true
	}
	return nil, nil, false
}

// asIndex returns a value that Python takes as a whole number.
func asIndex(v any) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// byteOffset returns where character n of text starts.
func byteOffset(text string, n int) int {
	for offset := range text {
		if n == 0 {
			return offset
		}
		n--
	}
	return len(text)
}

type sliceExpr struct {
	of     expr
	bounds [3]expr // start, stop and step; nil where left out
}

func (e *sliceExpr) eval(f *frame) (any, error) {
	of, err := e.of.eval(f)
	if _, missing := of.(*value.Undefined); missing || err != nil {
		return of, err
	}
	var bounds [3]any
	for i, bound := range e.bounds {
		if bound != nil {
			if bounds[i], err = f.use(bound); err != nil {
				return nil, err
			}
		}
	}
	length, _ := value.Length(of)
	picks, err := sliceOf(length, bounds)
	if err != nil {
		return nil, err
	}
	switch of := of.(type) {
	case *value.List:
		return &value.List{Items: pick(of.Items, picks)}, nil
	case value.Tuple:
		return value.Tuple(pick(of, picks)), nil
	case *value.NamedTuple:
		return value.Tuple(pick(of.Tuple, picks)), nil
	case value.Bytes:
		return value.Bytes(pick([]byte(of), picks)), nil
	case span:
		return span{of.at(picks.start), of.at(picks.stop), of.step * picks.step}, nil
	case string, value.Markup, value.Vaulted:
		return substring(of, picks), nil
	}
	return nil, fmt.Errorf("a value of the type %s cannot be sliced", value.TypeName(of))
}

// substring returns some characters of a string. Those of Markup are Markup.
func substring(of any, picks span) any {
	text, _ := value.AsString(of)
	if picks.step == 1 {
		text = text[byteOffset(text, picks.start):byteOffset(text, picks.start+picks.Len())]
	} else {
		text = strings.Join(pick(characters(text), picks), "")
	}
	return markupIf(of, text)
}

func characters(text string) []string {
	chars := make([]string, 0, utf8.RuneCountInString(text))
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		chars, text = append(chars, text[:size]), text[size:]
	}
	return chars
}

// sliceOf returns the indexes that a slice takes from a sequence.
func sliceOf(length int, bounds [3]any) (span, error) {
	var numbers [3]int
	for i, bound := range bounds {
		n, ok := asIndex(bound)
		if !ok && bound != nil {
			return span{}, fmt.Errorf("a slice needs whole numbers, not %s", value.Repr(bound))
		}
		numbers[i] = max(min(n, length+1), -length-1)
	}
	picks, low, high := span{0, length, 1}, 0, length
	if bounds[2] != nil {
		picks.step = numbers[2]
	}
	switch {
	case picks.step == 0:
		return span{}, errors.New("a slice's step cannot be zero")
	case picks.step < 0:
		picks.start, picks.stop, low, high = length-1, -1, -1, length-1
	}
	for i, end := range []*int{&picks.start, &picks.stop} {
		if numbers[i] < 0 {
			numbers[i] += length
		}
		if bounds[i] != nil {
			*end = max(min(numbers[i], high), low)
		}
	}
	return picks, nil
}

func pick[T any](items []T, picks span) []T {
	picked := make([]T, picks.Len())
	for i := range picked {
		picked[i] = items[picks.at(i)]
	}
	return picked
}
