package pyplugin

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// maxDepth keeps a value within what Python's JSON reader takes.
const maxDepth = 200

const wallClock = "2006-01-02T15:04:05.000000"

// wire turns values into JSON values and back. What JSON has no form for becomes an object whose one key names the
// type. What cannot be copied stays here, and goes by a number. Text comes back as a template only if the plugin has
// marked it as one, and trust agrees.
type wire struct {
	kept map[int]any
	// trust, if set, returns the raw value for text that a plugin has marked.
	trust func(text string) (any, error)
	// sent, if set, is told each plain string that goes to the plugin.
	sent func(text string)
}

// lastKept only grows, so that a number which a plugin has held on to means nothing later.
var lastKept atomic.Int64

func (w *wire) keep(v any) int {
	if w.kept == nil {
		w.kept = map[int]any{}
	}
	number := int(lastKept.Add(1))
	w.kept[number] = v
	return number
}

func (w *wire) undefined(v *value.Undefined) any {
	cause := "undefined"
	if _, lost := errors.AsType[*conn.UnreachableError](v); lost {
		cause = "unreachable"
	} else if v.Broken != nil {
		cause = "broken"
	}
	return value.MapOf("undefined", value.NewList(w.keep(v), v.Error(), cause))
}

func (w *wire) encode(v any, depth int) (any, error) {
	switch v := v.(type) {
	case nil, bool, int, *big.Int, float64:
		return v, nil
	case string:
		if w.sent != nil {
			w.sent(v)
		}
		return v, nil
	case value.Markup, value.Vaulted:
		return w.encode(value.Unmarked(v), depth)
	case *value.Template:
		return value.MapOf("template", v.Text), nil
	case *value.Encrypted:
		return w.encode(jinja.Loosely(v.Open()), depth)
	case value.Bytes:
		return value.MapOf("bytes", base64.StdEncoding.EncodeToString([]byte(v))), nil
	case value.Time:
		return encodeTime(v), nil
	case value.Duration:
		return value.MapOf("timedelta", int(time.Duration(v).Microseconds())), nil
	case *value.Undefined:
		return w.undefined(v), nil
	case *value.List:
		return w.encodeItems("list", v.Items, depth)
	case value.Tuple:
		return w.encodeItems("tuple", v, depth)
	case *value.Set:
		return w.encodeItems("set", v.Items(), depth)
	case *value.Map:
		var flat []any
		for key, item := range v.All() {
			flat = append(flat, key, item)
		}
		return w.encodeItems("dict", flat, depth)
	case value.Mapping:
		return value.MapOf("mapping", w.keep(v)), nil
	case value.Iterable:
		return w.encodeItems("list", v.Items(), depth)
	case value.Omitted:
		return value.MapOf("opaque", w.keep(v)), nil
	}
	return nil, fmt.Errorf("a value of the type %s cannot be handed to a Python plugin", value.TypeName(v))
}

func (w *wire) encodeItems(kind string, items []any, depth int) (_ any, err error) {
	if depth > maxDepth {
		return nil, errors.New("a value is nested too deeply for a Python plugin")
	}
	encoded := make([]any, len(items))
	for i, item := range items {
		if encoded[i], err = w.encode(item, depth+1); err != nil {
			return nil, err
		}
	}
	return value.MapOf(kind, &value.List{Items: encoded}), nil
}

func encodeTime(t value.Time) any {
	if t.DateOnly {
		return value.MapOf("date", t.Format(time.DateOnly))
	} else if t.Zoned {
		return value.MapOf("datetime", t.Format(wallClock+"-07:00"))
	}
	return value.MapOf("datetime", t.Format(wallClock))
}

func (w *wire) decode(v any) (any, error) {
	tagged, ok := v.(*value.Map)
	if !ok {
		return v, nil
	}
	if tagged.Len() != 1 {
		return nil, errGarbled
	}
	kind := value.Str(tagged.Keys()[0])
	content := tagged.Value(kind)
	text, _ := content.(string)
	number, _ := content.(int)
	switch kind {
	case "template":
		if w.trust == nil {
			return text, nil
		}
		return w.trust(text)
	case "bytes":
		data, err := base64.StdEncoding.DecodeString(text)
		return value.Bytes(data), err
	case "date":
		t, err := time.Parse(time.DateOnly, text)
		return value.Time{Time: t, DateOnly: true}, err
	case "datetime":
		if t, err := time.Parse(wallClock, text); err == nil {
			return value.Time{Time: t}, nil
		}
		t, err := time.Parse(wallClock+"-07:00", text)
		return value.Time{Time: t, Zoned: true}, err
	case "timedelta":
		if span := time.Duration(number) * time.Microsecond; content == int(span.Microseconds()) {
			return value.Duration(span), nil
		}
		return nil, errors.New("a timedelta is too long")
	case "undefined":
		return &value.Undefined{Reason: text}, nil
	case "kept":
		if kept, ok := w.kept[number]; ok {
			return kept, nil
		}
		return nil, errors.New("the plugin used variables that it had kept from an earlier call")
	}
	return w.decodeItems(kind, content)
}

func (w *wire) decodeItems(kind string, content any) (_ any, err error) {
	items, _ := value.Seq(content)
	for i, item := range items {
		if items[i], err = w.decode(item); err != nil {
			return nil, err
		}
		if (kind == "set" || kind == "dict" && i%2 == 0) && !value.Hashable(items[i]) {
			return nil, fmt.Errorf("a value of the type %s cannot be a key", value.TypeName(items[i]))
		}
	}
	switch {
	case kind == "list":
		return value.NewList(items...), nil
	case kind == "tuple":
		return value.Tuple(items), nil
	case kind == "set":
		return value.NewSet(items...), nil
	case kind == "object" && len(items) == 3:
		attributes, _ := items[2].(*value.Map)
		return object{value.Str(items[0]), value.Str(items[1]), attributes}, nil
	case kind == "dict" && len(items)%2 == 0:
		m := value.NewMap(len(items) / 2)
		for i := 0; i < len(items); i += 2 {
			m.Set(items[i], items[i+1])
		}
		return m, nil
	}
	return nil, errGarbled
}

// object is what is left of a Python object that is no data: its type's name and its text. The hosts and tasks that
// a callback hands to a template keep their main attributes too.
type object struct {
	class, text string
	attributes  *value.Map
}

func (o object) Attr(name string) (any, bool) { return o.attributes.Get(name) }

func (o object) TypeName() string { return o.class }
func (o object) String() string   { return o.text }
