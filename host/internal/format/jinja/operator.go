package jinja

import (
	"math"
	"slices"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/pyformat"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// operate applies one of + - * / // % and **, as Python does.
func operate(op string, left, right any) (any, error) {
	if value.IsNumber(left) && value.IsNumber(right) {
		return arithmetic(op, left, right)
	}
	if _, isText := value.AsString(left); isText && op == "%" {
		return pyformat.Percent(left, right)
	}
	if isMarkup(left) || isMarkup(right) {
		return operateOnMarkup(op, left, right)
	}
	left, right = value.Base(left), value.Base(right)
	var result any
	var err error
	switch op {
	case "+":
		result, err = join(left, right)
	case "-":
		result = difference(left, right)
	case "*":
		if result, err = repeat(left, right); result == nil && err == nil {
			result, err = repeat(right, left)
		}
	}
	if result == nil && err == nil {
		result, err = operateOnTime(op, left, right)
	}
	if result == nil && err == nil {
		err = mismatch(op, left, right)
	}
	return result, err
}

func mismatch(op string, left, right any) error {
	if left == (blank{}) || right == (blank{}) {
		return errBlank
	}
	a, b := value.TypeName(left), value.TypeName(right)
	problem := diag.Errorf(diag.Pos{}, "%s does not work between values of the types %s and %s", op, a, b)
	switch {
	case a == "dict" && b == "dict":
		problem.Hint = "the filter combine merges dictionaries"
	case a == "str" && value.IsNumber(right) || b == "str" && value.IsNumber(left):
		problem.Hint = "the filter int makes a number of a string, and ~ joins any values as text"
	}
	return problem
}

// join is + for sequences. Like its siblings below, it returns nil for operands that are not its own.
func join(left, right any) (any, error) {
	switch a := left.(type) {
	case string:
		if b, ok := right.(string); ok {
			return joinText(a, b)
		}
	case value.Bytes:
		if b, ok := right.(value.Bytes); ok {
			return joinText(a, b)
		}
	case *value.List:
		if b, ok := right.(*value.List); ok {
			if len(a.Items)+len(b.Items) > value.MaxItems {
				return nil, value.ErrTooManyItems
			}
			return a.Plus(b), nil
		}
	case value.Tuple:
		if b, ok := right.(value.Tuple); ok {
			if len(a)+len(b) > value.MaxItems {
				return nil, value.ErrTooManyItems
			}
			return slices.Concat(a, b), nil
		}
	}
	return nil, nil
}

func joinText[T ~string](a, b T) (any, error) {
	if len(a)+len(b) > value.MaxText {
		return nil, value.ErrTextTooLong
	}
	return a + b, nil
}

func difference(left, right any) any {
	a, ok := left.(*value.Set)
	b, alsoOK := right.(*value.Set)
	if !ok || !alsoOK {
		return nil
	}
	return value.NewSet(slices.DeleteFunc(slices.Clone(a.Items()), b.Has)...)
}

func repeat(sequence, times any) (any, error) {
	n, ok := asIndex(times)
	if !ok {
		return nil, nil
	}
	n = max(n, 0)
	switch s := sequence.(type) {
	case string:
		return value.Repeat(s, n)
	case value.Bytes:
		text, err := value.Repeat(string(s), n)
		return value.Bytes(text), err
	}
	items, ok := value.Seq(sequence)
	switch {
	case !ok:
		return nil, nil
	case len(items) > 0 && n > value.MaxItems/len(items):
		return nil, value.ErrTooManyItems
	}
	if _, ok := sequence.(value.Tuple); ok {
		return value.Tuple(slices.Repeat(items, n)), nil
	}
	return &value.List{Items: slices.Repeat(items, n)}, nil
}

func operateOnTime(op string, left, right any) (any, error) {
	switch a := left.(type) {
	case value.Time:
		return shiftTime(op, a, right)
	case value.Duration:
		if moment, ok := right.(value.Time); ok && op == "+" {
			return shiftTime(op, moment, a)
		}
		return scaleDuration(op, a, right)
	}
	if d, ok := right.(value.Duration); ok && op == "*" {
		return scaleDuration(op, d, left)
	}
	return nil, nil
}

func shiftTime(op string, t value.Time, right any) (any, error) {
	switch b := right.(type) {
	case value.Time:
		if op == "-" && t.DateOnly == b.DateOnly && t.Zoned == b.Zoned {
			return duration(int(t.UnixMicro()-b.UnixMicro()), nil)
		}
	case value.Duration:
		if days, _, _ := b.Parts(); t.DateOnly {
			b = value.Duration(days) * value.Duration(24*time.Hour)
		}
		switch op {
		case "+":
			t.Time = t.Add(time.Duration(b))
			return t, nil
		case "-":
			t.Time = t.Add(-time.Duration(b))
			return t, nil
		}
	}
	return nil, nil
}

func scaleDuration(op string, d value.Duration, right any) (any, error) {
	micros := int(time.Duration(d).Microseconds())
	other, both := right.(value.Duration)
	switch {
	case both && (op == "/" || op == "//"):
		return arithmetic(op, micros, int(time.Duration(other).Microseconds()))
	case both && (op == "+" || op == "-" || op == "%"):
		return duration(arithmetic(op, micros, int(time.Duration(other).Microseconds())))
	case value.IsNumber(right) && (op == "*" || op == "/" || op == "//"):
		return duration(arithmetic(op, micros, right))
	}
	return nil, nil
}

// duration returns a number of microseconds as a timedelta.
func duration(micros any, err error) (any, error) {
	const limit = math.MaxInt64 / int64(time.Microsecond)
	if err != nil {
		return nil, err
	}
	n, ok := micros.(int)
	if f, inexact := micros.(float64); inexact && math.Abs(f) < float64(limit) {
		n, ok = int(math.RoundToEven(f)), true
	}
	if !ok || int64(n) > limit || int64(n) < -limit {
		return nil, diag.Errorf(diag.Pos{}, "a span of time cannot be longer than 292 years").
			WithHint("subtract the results of timestamp() instead")
	}
	return value.Duration(time.Duration(n) * time.Microsecond), nil
}
