package jinja

import (
	"errors"
	"math"
	"math/big"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

var (
	errDivision = errors.New("division by zero")
	errTooLarge = errors.New("the number would be too large")
)

// arithmetic applies an operator to two numbers.
func arithmetic(op string, left, right any) (any, error) {
	a, small := asIndex(left)
	if b, ok := asIndex(right); small && ok {
		if result, ok := smallArithmetic(op, a, b); ok {
			return result, nil
		}
	}
	x, whole := value.BigInt(left)
	if y, ok := value.BigInt(right); whole && ok && (op != "**" || y.Sign() >= 0) {
		return bigArithmetic(op, x, y)
	}
	f, err := asFloat(left)
	g, otherErr := asFloat(right)
	if err != nil || otherErr != nil {
		return nil, errTooLarge
	}
	return floatArithmetic(op, f, g)
}

func asFloat(number any) (float64, error) {
	if f, ok := number.(float64); ok {
		return f, nil
	}
	n, _ := value.BigInt(number)
	f, _ := n.Float64()
	if math.IsInf(f, 0) {
		return 0, errTooLarge
	}
	return f, nil
}

// smallArithmetic is the fast way, for results that are sure to be exact.
func smallArithmetic(op string, a, b int) (any, bool) {
	within := func(limit int) bool { return -limit < a && a < limit && -limit < b && b < limit }
	switch {
	case !within(1 << 53):
	case op == "+":
		return a + b, true
	case op == "-":
		return a - b, true
	case op == "*" && within(1<<31):
		return a * b, true
	case op == "/" && b != 0:
		return float64(a) / float64(b), true
	case op == "//" && a >= 0 && b > 0:
		return a / b, true
	case op == "%" && a >= 0 && b > 0:
		return a % b, true
	}
	return nil, false
}

func bigArithmetic(op string, a, b *big.Int) (any, error) {
	result := new(big.Int)
	switch op {
	case "+":
		return value.Shrink(result.Add(a, b)), nil
	case "-":
		return value.Shrink(result.Sub(a, b)), nil
	case "*":
		if a.BitLen()+b.BitLen() > maxIntBits {
			return nil, errTooLarge
		}
		return value.Shrink(result.Mul(a, b)), nil
	case "**":
		if a.BitLen() > 1 && (!b.IsInt64() || b.Int64() > maxIntBits/int64(a.BitLen())) {
			return nil, errTooLarge
		}
		return value.Shrink(result.Exp(a, b, nil)), nil
	}
	if b.Sign() == 0 {
		return nil, errDivision
	}
	if op == "/" {
		f, _ := new(big.Rat).SetFrac(a, b).Float64()
		if math.IsInf(f, 0) {
			return nil, errTooLarge
		}
		return f, nil
	}
	quotient, rest := result.QuoRem(a, b, new(big.Int))
	if rest.Sign() != 0 && rest.Sign() != b.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		rest.Add(rest, b)
	}
	if op == "%" {
		return value.Shrink(rest), nil
	}
	return value.Shrink(quotient), nil
}

func floatArithmetic(op string, a, b float64) (any, error) {
	switch op {
	case "+":
		return a + b, nil
	case "-":
		return a - b, nil
	case "*":
		return a * b, nil
	case "**":
		return floatPower(a, b)
	}
	if b == 0 {
		return nil, errDivision
	}
	if op == "/" {
		return a / b, nil
	}
	rest := math.Mod(a, b)
	quotient := (a - rest) / b
	if rest != 0 && rest < 0 != (b < 0) {
		rest, quotient = rest+b, quotient-1
	}
	if op == "%" {
		return math.Copysign(rest, b), nil
	}
	return math.Copysign(math.Round(quotient), a/b), nil
}

func floatPower(a, b float64) (any, error) {
	result := value.Pow(a, b)
	switch {
	case math.IsInf(a, 0) || math.IsInf(b, 0) || math.IsNaN(a) || math.IsNaN(b):
		return result, nil
	case a == 0 && b < 0:
		return nil, errDivision
	case math.IsNaN(result):
		return nil, errors.New("a negative number has no real root")
	case math.IsInf(result, 0):
		return nil, errTooLarge
	}
	return result, nil
}
