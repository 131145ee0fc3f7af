package pluginbuild

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/argspec"
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/value"
)

var shapeNames = map[reflect.Kind]string{
	reflect.Struct: "a mapping", reflect.Map: "a mapping", reflect.Slice: "a list", reflect.String: "text",
	reflect.Bool: "true or false", reflect.Int: "a whole number",
}

// checkShape compares a document with the type that it will be decoded into, while it still has positions.
func checkShape(v any, t reflect.Type, pos diag.Pos, problems *diag.List) {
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
		checkFields(fields, t, pos, problems)
	case kind == reflect.Map && isMap:
		for key, item := range fields.All() {
			checkShape(item, t.Elem(), fields.ValuePos(key).Or(pos), problems)
		}
	case kind == reflect.Slice && isList:
		for _, item := range items {
			checkShape(item, t.Elem(), pos, problems)
		}
	case kind != reflect.TypeOf(v).Kind() || kind == reflect.Struct:
		problems.Add(diag.Errorf(pos, "expected %s, but found %s", shapeNames[kind], value.Repr(v)))
	}
}

func checkFields(fields *value.Map, t reflect.Type, pos diag.Pos, problems *diag.List) {
	known := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			known[name] = field.Type
		}
	}
	for key, item := range fields.All() {
		name := value.Str(key)
		if fieldType, ok := known[name]; ok {
			checkShape(item, fieldType, fields.ValuePos(key).Or(pos), problems)
		} else {
			problems.Add(diag.Errorf(fields.KeyPos(key).Or(pos), "a manifest has no key %q here", name).
				Suggest(name, slices.Sorted(maps.Keys(known))))
		}
	}
}

// mistakes lists what the engine would put up with, but the author cannot have meant.
func mistakes(p *abi.Plugin) []string {
	var found []string
	for _, section := range []struct {
		kind abi.Kind
		spec any
	}{{abi.KindModule, p.Module}, {abi.KindStrategy, p.Strategy}, {abi.KindCallback, p.Callback}} {
		if section.kind != p.Kind && !reflect.ValueOf(section.spec).IsZero() {
			found = append(found, fmt.Sprintf("the section %s does not apply to a %s", section.kind, p.Kind))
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
