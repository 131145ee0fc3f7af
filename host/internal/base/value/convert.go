package value

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// IsNumber reports whether v is a number to Python, for which a bool is one.
func IsNumber(v any) bool {
	switch v.(type) {
	case bool, int, float64, *big.Int:
		return true
	}
	return false
}

// Shrink returns n as an int where it fits, as a value must be.
func Shrink(n *big.Int) any {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Boolean reads v as Ansible reads a switch: yes, on, true, y, t and 1, or their opposites, in any case.
func Boolean(v any) (b, ok bool) {
	switch v := Unmarked(v).(type) {
	case bool:
		return v, true
	case int:
		return v == 1, v == 0 || v == 1
	case float64:
		return v == 1, v == 0 || v == 1
	case string:
		switch strings.ToLower(strings.TrimSpace(v)) {
		case "yes", "on", "true", "y", "t", "1":
			return true, true
		case "no", "off", "false", "n", "f", "0":
			return false, true
		}
	}
	return false, false
}

// Int returns a whole number, or a string that spells one, as an int. It refuses a fraction.
func Int(v any) (int, bool) {
	switch v := Unmarked(v).(type) {
	case int:
		return v, true
	case string:
		if n, ok := ParseInt(v, 10); ok {
			small, fits := n.(int)
			return small, fits
		}
	}
	f, ok := Float(v)
	if !ok || f != math.Trunc(f) || math.Abs(f) >= math.MaxInt64 {
		return 0, false
	}
	return int(f), true
}

// Float is Python's float: it takes a number, or a string that spells one.
func Float(v any) (float64, bool) {
	switch v := Unmarked(v).(type) {
	case float64:
		return v, true
	case int:
		return float64(v), true
	case bool:
		return float64(boolToInt(v)), true
	case *big.Int:
		f, _ := v.Float64()
		return f, !math.IsInf(f, 0)
	case string:
		return parseFloat(v)
	}
	return 0, false
}

func parseFloat(text string) (float64, bool) {
	text, ok := withoutUnderscores(strings.TrimSpace(text), "0123456789")
	if !ok || strings.ContainsAny(text, "xX") {
		return 0, false
	}
	if strings.EqualFold(text, "-nan") || strings.EqualFold(text, "+nan") {
		return math.NaN(), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// ParseInt is Python's int(text, base), and returns an int or a *big.Int. With base 0 the prefix gives the base.
func ParseInt(text string, base int) (any, bool) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	if base == 10 {
		if n, err := strconv.Atoi(text); err == nil {
			return n, true
		}
	}
	text, sign := strings.ToLower(strings.TrimSpace(text)), ""
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		sign, text = text[:1], text[1:]
	}
	if implied := prefixBase(text); implied != 0 && (base == 0 || base == implied) {
		base, text = implied, strings.TrimPrefix(text[2:], "_")
	}
	if base == 0 && (!strings.HasPrefix(text, "0") || strings.Trim(text, "0_") == "") {
		base = 10
	}
	text, ok := withoutUnderscores(text, digits)
	if !ok || base < 2 || base > len(digits) || strings.ContainsAny(text, "+-") {
		return nil, false
	}
	n, ok := new(big.Int).SetString(sign+text, base)
	if !ok {
		return nil, false
	}
	return Shrink(n), true
}

func prefixBase(text string) int {
	switch text[:min(len(text), 2)] {
	case "0x":
		return 16
	case "0o":
		return 8
	case "0b":
		return 2
	}
	return 0
}

// withoutUnderscores drops the underscores from a number. Each must stand between two digits.
func withoutUnderscores(text, digits string) (string, bool) {
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && strings.IndexByte(digits, text[i]) >= 0 }
	for i := range len(text) {
		if text[i] == '_' && (!isDigit(i-1) || !isDigit(i+1)) {
			return "", false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

// BigInt returns an integer or a bool as a new *big.Int. It takes neither a float nor a string.
func BigInt(v any) (*big.Int, bool) {
	switch v := v.(type) {
	case int:
		return big.NewInt(int64(v)), true
	case bool:
		return big.NewInt(int64(boolToInt(v))), true
	case *big.Int:
		return new(big.Int).Set(v), true
	}
	return nil, false
}

// IsFinite reports whether f is neither infinite nor a NaN.
func IsFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// Truncate is Python's int of a float, and returns an int or a *big.Int.
func Truncate(f float64) (any, error) {
	if !IsFinite(f) {
		return nil, fmt.Errorf("%s cannot be an integer", Str(f))
	}
	whole, _ := big.NewFloat(f).Int(nil)
	return Shrink(whole), nil
}
