package wasmplugin

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// deepest is below the nesting at which the SDKs give up, even where a level is a list of pairs.
const deepest = 300

// maxInput bounds a Mapping, whose size is not known beforehand. It is what a plugin may return.
const maxInput = 128 << 20

var tags = []string{abi.TagDate, abi.TagDateTime, abi.TagDuration, abi.TagFloat, abi.TagBytes, abi.TagText, abi.TagPairs}

// wire turns the values of one call into JSON and back.
type wire struct {
	buf []byte
	// vaulted holds the inline vaults' texts that went in. The plugin sees plain strings, and one that comes back
	// unchanged gets its mark again.
	vaulted map[string]value.Vaulted
}

// Encode returns a value as a plugin gets it.
func Encode(v any) ([]byte, error) {
	var w wire
	err := w.encode(v, 0)
	return w.buf, err
}

// Decode returns the value that a plugin means by some JSON.
func Decode(text []byte) (any, error) {
	parsed, err := value.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	return new(wire).decode(parsed)
}

func (w *wire) reset() { w.buf, w.vaulted = w.buf[:0], nil }

func (w *wire) unmark(v value.Vaulted) any {
	if w.vaulted == nil {
		w.vaulted = map[string]value.Vaulted{}
	}
	w.vaulted[v.Text] = v
	return v.Text
}

// plain returns arguments in the form that can be validated.
func (w *wire) plain(args *value.Map) (*value.Map, error) {
	final, err := jinja.FinalizeVaulted(args, w.unmark)
	m, _ := final.(*value.Map)
	return m, err
}

// member adds a key to the object that is open.
func (w *wire) member(name string, v any) error {
	if err := value.CheckSize(v); err != nil {
		return err
	}
	w.buf = append(append(append(w.buf, `,"`...), name...), `":`...)
	return w.encode(v, 0)
}

func (w *wire) encode(v any, depth int) (err error) {
	if depth > deepest {
		return fmt.Errorf("the value is nested more than %d deep", deepest)
	}
	if len(w.buf) > maxInput {
		return fmt.Errorf("the value is larger than the %d MiB that a plugin can be given", maxInput>>20)
	}
	switch x := v.(type) {
	case nil, bool, int, *big.Int:
	case string:
		if !utf8.ValidString(x) {
			v = value.MapOf(abi.TagText, base64.StdEncoding.EncodeToString([]byte(x)))
		}
	case float64:
		if !value.IsFinite(x) {
			v = value.MapOf(abi.TagFloat, value.Str(x))
		}
	case value.Bytes:
		v = value.MapOf(abi.TagBytes, base64.StdEncoding.EncodeToString([]byte(x)))
	case value.Time:
		v = value.MapOf(abi.TagDateTime, x.ISOFormat("T"))
		if x.DateOnly {
			v = value.MapOf(abi.TagDate, x.ISOFormat("T"))
		}
	case value.Duration:
		v = value.MapOf(abi.TagDuration, int(time.Duration(x).Microseconds()))
	case value.Vaulted:
		return w.encode(w.unmark(x), depth)
	case *value.Map, value.Mapping:
		m, _ := value.AsMap(v)
		return w.dict(m, depth)
	case *value.List, value.Tuple, value.Iterable:
		items, err := value.Iterate(v)
		if err != nil {
			return err
		}
		return w.list(items, depth)
	case value.Omitted:
		return errors.New("it cannot be applied to omit")
	default:
		if v, err = jinja.Finalize(v); err != nil {
			return err
		}
	}
	w.buf, err = value.AppendJSON(w.buf, v, value.JSONOptions{})
	return err
}

func isOmit(v any) bool {
	_, omitted := v.(value.Omitted)
	return omitted
}

func (w *wire) list(items []any, depth int) error {
	w.buf = append(w.buf, '[')
	start := len(w.buf)
	for _, item := range items {
		if isOmit(item) {
			continue
		}
		if len(w.buf) > start {
			w.buf = append(w.buf, ',')
		}
		if err := w.encode(item, depth+1); err != nil {
			return err
		}
	}
	w.buf = append(w.buf, ']')
	return nil
}

func (w *wire) dict(m *value.Map, depth int) error {
	// An entry stands between these, with a colon or a comma in the middle.
	open, before, middle, after, end := "{", "", ":", "", "}"
	if needsPairs(m) {
		open, before, middle, after, end = `{"`+abi.TagPairs+`":[`, "[", ",", "]", "]}"
	}
	w.buf = append(w.buf, open...)
	start := len(w.buf)
	for key, item := range m.All() {
		if isOmit(item) {
			continue
		}
		if len(w.buf) > start {
			w.buf = append(w.buf, ',')
		}
		w.buf = append(w.buf, before...)
		if err := w.encode(key, depth+1); err != nil {
			return err
		}
		w.buf = append(w.buf, middle...)
		if err := w.encode(item, depth+1); err != nil {
			return err
		}
		w.buf = append(w.buf, after...)
	}
	w.buf = append(w.buf, end...)
	return nil
}

func needsPairs(m *value.Map) bool {
	for key := range m.All() {
		text, isText := value.AsString(key)
		if !isText || !utf8.ValidString(text) || slices.Contains(tags, text) {
			return true
		}
	}
	return false
}

// decode replaces the tags in parsed JSON, in place. Its error follows the word "returned".
func (w *wire) decode(v any) (_ any, err error) {
	switch v := v.(type) {
	case string:
		if marked, ok := w.vaulted[v]; ok {
			return marked, nil
		}
	case *value.List:
		for i, item := range v.Items {
			if v.Items[i], err = w.decode(item); err != nil {
				return nil, err
			}
		}
	case *value.Map:
		for name, item := range v.Named() {
			if v.Len() == 1 && slices.Contains(tags, name) {
				return w.untag(name, item)
			}
			if item, err = w.decode(item); err != nil {
				return nil, err
			}
			v.Set(name, item)
		}
	}
	return v, nil
}

var oddFloats = map[string]float64{"nan": math.NaN(), "inf": math.Inf(1), "-inf": math.Inf(-1)}

func (w *wire) untag(tag string, content any) (any, error) {
	text, ok := content.(string)
	var v any
	switch tag {
	case abi.TagFloat:
		v, ok = oddFloats[text]
	case abi.TagDate:
		day, err := time.Parse(time.DateOnly, text)
		v, ok = value.Time{Time: day, DateOnly: true}, err == nil
	case abi.TagDateTime:
		moment, err := time.Parse(time.RFC3339, text)
		zoned := err == nil
		if !zoned {
			moment, err = time.Parse("2006-01-02T15:04:05", text)
		}
		// Parse gives the local zone for its offset, and with it the local changes of the clock.
		_, offset := moment.Zone()
		if offset == 0 {
			moment = moment.UTC()
		} else {
			moment = moment.In(time.FixedZone("", offset))
		}
		v, ok = value.Time{Time: moment.Truncate(time.Microsecond), Zoned: zoned}, err == nil
	case abi.TagDuration:
		const longest = math.MaxInt64 / int(time.Microsecond)
		micros, isInt := content.(int)
		v, ok = value.Duration(time.Duration(micros)*time.Microsecond), isInt && micros <= longest && micros >= -longest
	case abi.TagBytes, abi.TagText:
		data, err := base64.StdEncoding.DecodeString(text)
		if ok && err == nil && tag == abi.TagText {
			return w.decode(string(data))
		}
		v, ok = value.Bytes(data), ok && err == nil
	case abi.TagPairs:
		return w.fromPairs(content)
	}
	if !ok {
		return nil, fmt.Errorf("a %s that is not valid", tag)
	}
	return v, nil
}

func (w *wire) fromPairs(content any) (any, error) {
	decoded, err := w.decode(content)
	if err != nil {
		return nil, err
	}
	malformed := fmt.Errorf("a %s that is not a list of [key, value]", abi.TagPairs)
	pairs, ok := value.Seq(decoded)
	if !ok {
		return nil, malformed
	}
	m := value.NewMap(len(pairs))
	for _, item := range pairs {
		pair, _ := value.Seq(item)
		if len(pair) != 2 {
			return nil, malformed
		}
		key := asKey(pair[0])
		if !value.Hashable(key) {
			return nil, malformed
		}
		m.Set(key, pair[1])
	}
	return m, nil
}

// asKey makes a tuple of a list, which is what such a key was when it went in.
func asKey(v any) any {
	items, isList := value.Seq(v)
	if !isList {
		return value.Unmarked(v)
	}
	key := make(value.Tuple, len(items))
	for i, item := range items {
		key[i] = asKey(item)
	}
	return key
}
