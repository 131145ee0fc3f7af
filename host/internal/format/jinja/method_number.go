package jinja

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

func intAttribute(number any, name string) (any, bool) {
	n, _ := value.BigInt(number)
	switch name {
	case "real", "numerator":
		return value.Shrink(n), true
	case "imag":
		return 0, true
	case "denominator":
		return 1, true
	}
	return intMethods.bind(n, name)
}

var intMethods = methods[*big.Int]{
	"bit_length": {"", func(n *big.Int, _ *params) any { return n.BitLen() }},
	"bit_count": {"", func(n *big.Int, _ *params) any {
		count := 0
		for _, word := range n.Bits() {
			count += bits.OnesCount(uint(word))
		}
		return count
	}},
	"conjugate":        {"", func(n *big.Int, _ *params) any { return value.Shrink(n) }},
	"as_integer_ratio": {"", func(n *big.Int, _ *params) any { return value.Tuple{value.Shrink(n), 1} }},
	"to_bytes": {"length? byteorder?", func(n *big.Int, a *params) any {
		length := a.int(0, 1)
		if n.Sign() < 0 || length < 0 || length > value.MaxText || n.BitLen() > length*8 {
			return a.fail("%s does not fit in %d bytes", n, length)
		}
		b := n.FillBytes(make([]byte, length))
		switch order := a.text(1, "big"); order {
		case "little":
			slices.Reverse(b)
		case "big":
		default:
			a.fail("the byte order is big or little, not %q", order)
		}
		return value.Bytes(b)
	}},
}

func floatAttribute(f float64, name string) (any, bool) {
	switch name {
	case "real":
		return f, true
	case "imag":
		return 0.0, true
	}
	return floatMethods.bind(f, name)
}

var floatMethods = methods[float64]{
	"is_integer": {"", func(f float64, _ *params) any { return f == math.Trunc(f) && !math.IsInf(f, 0) }},
	"conjugate":  {"", func(f float64, _ *params) any { return f }},
	"as_integer_ratio": {"", func(f float64, a *params) any {
		ratio := new(big.Rat).SetFloat64(f)
		if ratio == nil {
			return a.fail("%s has no ratio", value.Str(f))
		}
		return value.Tuple{value.Shrink(ratio.Num()), value.Shrink(ratio.Denom())}
	}},
}
