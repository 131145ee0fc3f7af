package value

import (
	"fmt"
	"math"
	"math/big"
)

// Sum is Python's sum of numbers. It is exact up to the first float.
func Sum(numbers []any) (any, error) {
	whole := new(big.Int)
	for i, item := range numbers {
		n, ok := BigInt(item)
		if !ok {
			start, _ := whole.Float64()
			return sumFloats(start, numbers[i:])
		}
		whole.Add(whole, n)
	}
	return Shrink(whole), nil
}

// sumFloats carries the rounding errors along, as Python does since 3.12.
func sumFloats(total float64, numbers []any) (any, error) {
	var lost float64
	for _, item := range numbers {
		f, ok := Float(item)
		if !ok || !IsNumber(item) {
			return nil, fmt.Errorf("cannot add a value of the type %s to a number", TypeName(item))
		}
		if _, isFloat := item.(float64); isFloat && math.Abs(total) >= math.Abs(f) {
			lost += total - (total + f) + f
		} else if isFloat {
			lost += f - (total + f) + total
		}
		total += f
	}
	if IsFinite(lost) {
		total += lost
	}
	return total, nil
}
