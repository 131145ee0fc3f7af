package value

import (
	"math"
	"math/big"
)

// Python takes powers and logarithms from the C library, which nearly always rounds them correctly. Package math can be off in
// the last digit, which shows once a result is printed, so these work at a higher precision.
const workingBits = 128

// Pow is math.Pow, correctly rounded.
func Pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if rough == 0 || x == 0 || !IsFinite(rough) || !IsFinite(x) || !IsFinite(y) {
		return rough
	}
	exponent := wideLog(math.Abs(x))
	result, _ := wideExp(exponent.Mul(exponent, wide(y))).SetPrec(workingBits - 32).Float64()
	return math.Copysign(result, rough)
}

// Log is math.Log, correctly rounded.
func Log(x float64) float64 { return logOver(x, wide(1)) }

// Log10 is math.Log10, correctly rounded.
func Log10(x float64) float64 { return logOver(x, wideLog(10)) }

func logOver(x float64, divisor *big.Float) float64 {
	if x <= 0 || !IsFinite(x) {
		return math.Log(x)
	}
	result, _ := divisor.Quo(wideLog(x), divisor).Float64()
	return result
}

func wide(f float64) *big.Float { return new(big.Float).SetPrec(workingBits).SetFloat64(f) }

// wideLog improves a rough logarithm by Newton's method.
func wideLog(x float64) *big.Float {
	y := wide(math.Log2(x) * math.Ln2)
	for range 2 {
		step := wide(x)
		y.Add(y, step.Sub(step.Quo(step, wideExp(y)), wide(1)))
	}
	return y
}

// wideExp sums the series for a small fraction of x, and squares that back up.
func wideExp(x *big.Float) *big.Float {
	const terms = 16
	halvings := max(x.MantExp(nil)+6, 0)
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := wide(1), wide(1)
	for n := 1.0; n <= terms; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), wide(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}
