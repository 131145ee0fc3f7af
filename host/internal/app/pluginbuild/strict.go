package pluginbuild

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

var shapeNames = map[reflect.Kind]string{
	reflect.Struct: "a mapping", reflect.Map: "a mapping", reflect.Slice: "a list", reflect.String: "text",
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Int64: "a whole number",
	reflect.Float64: "a number",
}

// Decode fills in what into points at from a YAML document, by way of JSON. A key that has no field there is an error
// that calls the document what.
func Decode(what string, document any, pos diag.Pos, into any) error {
	c := shapeChecker{what: what}
	if c.checkShape(document, reflect.TypeOf(into), pos); len(c.problems) > 0 {
		return c.problems
	}
	text, err := value.AppendJSON(nil, document, value.JSONOptions{})
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return diag.At(pos, err)
	}
	return nil
}

type shapeChecker struct {
	what     string
	problems diag.List
}

// checkShape compares a document with the type that it will be decoded into, while it still has positions.
func (c *shapeChecker) checkShape(v any, t reflect.Type, pos diag.Pos) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[json.RawMessage]() || v == nil {
		return
	}
	fields, isMap := v.(*value.Map)
	items, isList := value.Seq(v)
	switch kind := t.Kind(); {
	case kind == reflect.Struct && isMap:
		c.checkFields(fields, t, pos)
	case kind == reflect.Map && isMap:
		for key, item := range fields.All() {
			c.checkShape(item, t.Elem(), fields.ValuePos(key).Or(pos))
		}
	case kind == reflect.Slice && isList:
		for _, item := range items {
			c.checkShape(item, t.Elem(), pos)
		}
	case (kind == reflect.Int64 || kind == reflect.Float64) && reflect.TypeOf(v).Kind() == reflect.Int:
	case kind != reflect.TypeOf(v).Kind() || kind == reflect.Struct:
		c.problems.Add(diag.Errorf(pos, "expected %s, but found %s", shapeNames[kind], value.Repr(v)))
	}
}

func (c *shapeChecker) checkFields(fields *value.Map, t reflect.Type, pos diag.Pos) {
	known := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			known[name] = field.Type
		}
	}
	for key, item := range fields.All() {
		name := value.Str(key)
		if fieldType, ok := known[name]; ok {
			c.checkShape(item, fieldType, fields.ValuePos(key).Or(pos))
		} else {
			c.problems.Add(diag.Errorf(fields.KeyPos(key).Or(pos), "%s has no key %q here", c.what, name).
				Suggest(name, slices.Sorted(maps.Keys(known))))
		}
	}
}

// mistakes lists what the engine would put up with, but the author cannot have meant.
func mistakes(p *abi.Plugin) []string {
	var found []string
	for _, kind := range kinds.All {
		if kind.Name != p.Kind && !reflect.ValueOf(kind.Section(p)).IsZero() {
			found = append(found, fmt.Sprintf("the section %s does not apply to a %s", kind.Name, p.Kind))
		}
	}
	return append(found, defaultMistakes(p.Options)...)
}

// defaultMistakes puts each default through the checks that a user's value gets.
func defaultMistakes(options []abi.Option) []string {
	var found []string
	for _, o := range options {
		found = append(found, defaultMistakes(o.Options)...)
		if len(o.Default) == 0 {
			continue
		}
		if _, err := argspec.Validate(o.Name, &abi.Plugin{Options: []abi.Option{o}}, value.NewMap(0), diag.Pos{}); err != nil {
			found = append(found, fmt.Sprintf("the default of the option %s is not a value for it: %v", o.Name, err))
		}
	}
	return found
}
