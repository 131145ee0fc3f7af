package filters

import (
	"errors"
	"math"
	"math/big"
	"strconv"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

func numberFilters() table {
	return table{
		"int":   define(toInt, "default base", 0, 10),
		"float": define(toFloat, "default", 0.0),
		"abs":   define(abs, ""),
		"round": define(round, "precision method", 0, "common"),
		"sum":   define(sum, "attribute start", nil, 0),
		"log":   define(logarithm, "base", math.E),
		"pow":   define(func(a *args) (any, error) { return finite(value.Pow(a.number(0), a.number(1))) }, "y"),
		"root":  define(root, "base", 2),
	}
}

func finite(f float64) (any, error) {
	if !value.IsFinite(f) {
		return nil, errors.New("the result is not a finite real number")
	}
	return f, nil
}

func toInt(a *args) (any, error) {
	subject := a.values[0]
	if data, ok := subject.(value.Bytes); ok {
		subject = string(data)
	}
	switch v := subject.(type) {
	case int, *big.Int:
		return v, nil
	case string:
		if n, ok := value.ParseInt(v, a.integer(2)); ok {
			return n, nil
		}
	case float64:
		if !math.IsNaN(v) {
			return value.Truncate(v)
		}
	}
	if f, ok := value.Float(subject); ok && value.IsFinite(f) {
		return value.Truncate(f)
	}
	return a.values[1], nil
}

func toFloat(a *args) (any, error) {
	if f, ok := value.Float(a.values[0]); ok {
		return f, nil
	}
	return a.values[1], nil
}

func abs(a *args) (any, error) {
	if n, ok := value.BigInt(a.values[0]); ok {
		return value.Shrink(n.Abs(n)), nil
	}
	if d, ok := a.values[0].(value.Duration); ok {
		return max(d, -d), nil
	}
	return math.Abs(a.number(0)), nil
}

func round(a *args) (any, error) {
	const mostDigits = 400 // more than a float has on either side of its point
	digits := min(max(a.integerOr(1, 0), -mostDigits), mostDigits)
	if method := a.choice(2, "common", "ceil", "floor"); method != "common" {
		scale, toWhole := math.Pow10(digits), math.Floor
		if method == "ceil" {
			toWhole = math.Ceil
		}
		return finite((toWhole(a.number(0)*scale) + 0) / scale) // adding zero turns -0.0 into 0.0
	}
	if n, ok := value.BigInt(a.values[0]); ok {
		return value.Shrink(roundToEven(new(big.Rat).SetInt(n), digits).Num()), nil
	}
	f := a.number(0)
	if value.IsFinite(f) {
		rounded, _ := roundToEven(new(big.Rat).SetFloat64(f), digits).Float64()
		f = math.Copysign(rounded, f)
	}
	if !a.given(1) {
		return value.Truncate(f)
	}
	return f, nil
}

// roundToEven rounds exactly to a number of decimal digits, with a tie going to the even one.
func roundToEven(x *big.Rat, digits int) *big.Rat {
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(digits))
	x.Mul(x, scale)
	whole, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	if order := rest.Lsh(rest, 1).Cmp(x.Denom()); order > 0 || order == 0 && whole.Bit(0) == 1 {
		whole.Add(whole, big.NewInt(1))
	}
	return x.Quo(x.SetInt(whole), scale)
}

func sum(a *args) (any, error) {
	items := append([]any{a.values[2]}, a.itemsAt(1)...)
	if _, ok := value.Seq(items[0]); ok {
		return concatenate(items)
	}
	return value.Sum(items)
}

func concatenate(parts []any) (any, error) {
	count := 0
	for _, part := range parts {
		items, ok := value.Seq(part)
		if !ok {
			return nil, wrongType("each item to add to a list", "a list", part)
		}
		if count += len(items); count > value.MaxItems {
			return nil, value.ErrTooManyItems
		}
	}
	all := make([]any, 0, count)
	for _, part := range parts {
		items, _ := value.Seq(part)
		all = append(all, items...)
	}
	if _, ok := parts[0].(value.Tuple); ok {
		return value.Tuple(all), nil
	}
	return value.NewList(all...), nil
}

func logarithm(a *args) (any, error) {
	x, base := a.number(0), a.number(1)
	if base <= 0 {
		return nil, errors.New("base must be positive")
	}
	if base == 10 {
		return finite(value.Log10(x))
	}
	return finite(value.Log(x) / value.Log(base))
}

func root(a *args) (any, error) {
	if a.number(1) == 0 {
		return nil, errors.New("base cannot be zero")
	}
	return finite(value.Pow(a.number(0), 1/a.number(1)))
}
