package filters

import (
	"errors"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

func (o Options) logicFilters() table {
	return table{
		"default d":  {Do: defaultFilter, TakesUndefined: true, TakesMarks: true},
		"mandatory":  takingMarks(takingUndefined(define(mandatory, "msg", nil))),
		"ternary":    takingMarks(takingUndefined(define(ternary, "true_val false_val none_val", nil))),
		"bool":       o.withEffects(func(o Options) jinja.Func { return unary(o.toBool) }),
		"type_debug": takingMarks(takingUndefined(unary(typeDebug))),
	}
}

var defaultParams = []string{"its input", "default_value", "boolean"}

// defaultFilter is by far the most used filter, so its usual call takes no detour.
func defaultFilter(c *jinja.Call) (any, error) {
	values, orFalse := c.Args, false
	if len(values) != 2 || c.Kwargs.Len() > 0 {
		var err error
		if values, err = c.Bind(defaultParams, "", false); err != nil {
			return nil, err
		}
		if err = defined(values[2]); err != nil {
			return nil, err
		}
		orFalse = value.Truth(values[2])
	}
	missing, isMissing := values[0].(*value.Undefined)
	if isMissing && missing.Broken == nil || !isMissing && orFalse && !value.Truth(values[0]) {
		return values[1], nil
	}
	return values[0], nil
}

// mandatory's error does not wrap the undefined value, so that a later default cannot swallow it.
func mandatory(a *args) (any, error) {
	missing, ok := a.values[0].(*value.Undefined)
	switch {
	case !ok || missing.Broken != nil:
		return a.values[0], nil
	case a.given(1):
		return nil, errors.New(value.Str(a.values[1]))
	}
	return nil, errors.New("a mandatory value is missing: " + missing.Reason)
}

func ternary(a *args) (any, error) {
	switch {
	case !a.given(0) && a.given(3):
		return a.values[3], nil
	case a.truth(0):
		return a.values[1], nil
	}
	return a.values[2], defined(a.values[0])
}

// toBool knows fewer words than value.Boolean: y and t are false here.
func (o Options) toBool(v any) (bool, error) {
	switch v := v.(type) {
	case bool:
		return v, nil
	case int, string:
		switch strings.ToLower(value.Str(v)) {
		case "yes", "on", "true", "1":
			return true, nil
		case "no", "off", "false", "0":
			return false, nil
		}
	}
	result := value.Equal(v, 1)
	o.Warn.Deprecated(diag.Pos{}, "the bool filter got a value of the type %s that spells no boolean, and took it as %t",
		value.TypeName(v), result)
	return result, nil
}

func typeDebug(v any) (string, error) { return value.TypeName(v), nil }
