package filters

import (
	"math"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

func typeTests() table {
	return table{
		"defined":         takingUndefined(unary(isDefined)),
		"undefined":       takingUndefined(unary(func(v any) (bool, error) { ok, err := isDefined(v); return !ok, err })),
		"none":            is(func(v any) bool { return v == nil }),
		"true":            is(func(v any) bool { return v == true }),
		"false":           is(func(v any) bool { return v == false }),
		"boolean":         ofType("bool"),
		"integer":         ofType("int"),
		"float":           ofType("float"),
		"string":          ofType("str"),
		"callable":        ofType("function", "method", "builtin_function_or_method", "type", "Macro"),
		"number":          is(value.IsNumber),
		"mapping":         is(isMapping),
		"iterable":        is(hasLength),
		"sequence":        is(func(v any) bool { return hasLength(v) && value.TypeName(v) != "set" }),
		"nan isnan":       is(func(v any) bool { f, ok := v.(float64); return ok && math.IsNaN(f) }),
		"lower":           onText(pystr.IsLower),
		"upper":           onText(pystr.IsUpper),
		"truthy":          truthTest(true),
		"falsy":           truthTest(false),
		"filter":          nameTest(jinja.Library.Filter),
		"test":            nameTest(jinja.Library.Test),
		"vault_encrypted": takingMarks(is(func(v any) bool { _, ok := v.(value.Vaulted); return ok })),
		"escaped":         takingMarks(is(func(v any) bool { _, ok := v.(value.Markup); return ok })),
	}
}

func is(holds func(any) bool) jinja.Func {
	return unary(func(v any) (bool, error) { return holds(v), nil })
}

func ofType(names ...string) jinja.Func {
	return is(func(v any) bool { return slices.Contains(names, value.TypeName(v)) })
}

func isDefined(v any) (bool, error) {
	missing, ok := v.(*value.Undefined)
	if ok && missing.Broken != nil {
		return false, missing
	}
	return !ok, nil
}

func hasLength(v any) bool {
	_, ok := value.Length(v)
	return ok
}

func truthTest(wanted bool) jinja.Func {
	return define(func(a *args) (any, error) {
		if spelled, ok := value.Boolean(a.values[0]); ok && a.truth(1) {
			return spelled == wanted, nil
		}
		return a.truth(0) == wanted, nil
	}, "convert_bool", false)
}

func nameTest(find func(jinja.Library, string) (jinja.Func, bool)) jinja.Func {
	return define(func(a *args) (any, error) {
		_, ok := find(a.Runtime.Library(), a.text(0))
		return ok, nil
	}, "")
}
