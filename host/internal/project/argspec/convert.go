package argspec

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// conversion is how a value becomes one type, and what a message calls that type.
type conversion struct {
	want    string
	convert func(any) (any, bool)
}

var conversions = map[abi.Type]conversion{
	"":             {"a string", toString},
	abi.TypeString: {"a string", toString},
	abi.TypePath:   {"a path", toString},
	abi.TypeBool:   {"true or false", toBool},
	abi.TypeInt:    {"a whole number", toInt},
	abi.TypeFloat:  {"a number", toFloat},
	abi.TypeList:   {"a list", toList},
	abi.TypeDict:   {"a dictionary, JSON or key=value pairs", toDict},
	abi.TypeRaw:    {"anything", func(v any) (any, bool) { return v, true }},
	abi.TypeJSON:   {"a string, a list or a dictionary", toJSON},
	abi.TypeBytes:  {"a size such as 10MB", func(v any) (any, bool) { return toSize(v, 'B', "byte") }},
	abi.TypeBits:   {"a size such as 10Mb", func(v any) (any, bool) { return toSize(v, 'b', "bit") }},
}

// mismatch is a value that has no form in the type wanted. Its text leaves the value out, since that may be secret.
type mismatch struct {
	want string
	got  any
}

func (m *mismatch) Error() string { return "the value must " + m.want }

func convertOption(option *abi.Option, v any) (any, error) {
	converted, err := convert(option.Type, v, "be ")
	list, isList := converted.(*value.List)
	if err != nil || !isList || option.Type != abi.TypeList || option.Elements == "" {
		return converted, err
	}
	items := make([]any, len(list.Items))
	for i, item := range list.Items {
		if items[i], err = convert(option.Elements, item, "have items that are each "); err != nil {
			return nil, err
		}
	}
	return value.NewList(items...), nil
}

func convert(to abi.Type, v any, verb string) (any, error) {
	how, known := conversions[to]
	if !known {
		return nil, fmt.Errorf("it is declared with the unknown type %q", to)
	}
	converted, ok := how.convert(v)
	if !ok {
		return nil, &mismatch{verb + how.want, v}
	}
	return converted, nil
}

func toString(v any) (any, bool) {
	switch v := v.(type) {
	case nil:
		return "", true
	case value.Bytes:
		return string(v), true
	}
	return value.Str(v), true
}

func toBool(v any) (any, bool) {
	if text, ok := v.(string); ok {
		v = strings.TrimSpace(text)
	}
	if v == nil {
		return nil, false
	}
	return value.Boolean(v)
}

func toInt(v any) (any, bool) {
	switch v := v.(type) {
	case int, *big.Int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case float64:
		return whole(v)
	case string:
		text := strings.ReplaceAll(strings.TrimSpace(v), "_", "")
		if n, err := strconv.Atoi(text); err == nil {
			return n, true
		}
		if n, ok := new(big.Int).SetString(text, 10); ok {
			return n, true
		}
		if f, ok := value.Float(text); ok {
			return whole(f)
		}
	}
	return nil, false
}

func whole(f float64) (any, bool) {
	if f != math.Trunc(f) || math.IsInf(f, 0) {
		return nil, false
	}
	n, _ := big.NewFloat(f).Int(nil)
	if n.IsInt64() {
		return int(n.Int64()), true
	}
	return n, true
}

func toFloat(v any) (any, bool) {
	if _, isBool := v.(bool); isBool {
		v, _ = toInt(v)
	}
	return value.Float(v)
}

func toList(v any) (any, bool) {
	switch v := v.(type) {
	case *value.List:
		return v, true
	case value.Tuple:
		return value.NewList(v...), true
	case string:
		return value.ListOf(strings.Split(v, ",")), true
	case bool, int, *big.Int, float64:
		return value.NewList(value.Str(v)), true
	}
	return nil, false
}

func toJSON(v any) (any, bool) {
	switch v := v.(type) {
	case string:
		return strings.TrimSpace(v), true
	case *value.List, value.Tuple, *value.Map:
		text, err := value.AppendJSON(nil, v, value.JSONOptions{ASCII: true, ItemSep: ", ", KeySep: ": "})
		return string(text), err == nil
	}
	return nil, false
}

var sizePattern = regexp.MustCompile(`^\s*(\d*\.?\d+)\s*([A-Za-z]*)\s*$`)

// toSize reads a size such as 1.5MB or "2 kilobyte", in powers of 1024. The letter and the word name its unit.
func toSize(v any, letter byte, word string) (any, bool) {
	match := sizePattern.FindStringSubmatch(value.Str(v))
	if match == nil {
		return nil, false
	}
	number, _ := strconv.ParseFloat(match[1], 64)
	if unit := match[2]; unit != "" {
		power := strings.Index("BKMGTPEZY", strings.ToUpper(unit[:1]))
		named := len(unit) == 1 || unit[1:] == string(letter) || strings.HasSuffix(strings.ToLower(unit), word)
		if power < 0 || !named {
			return nil, false
		}
		number = math.Ldexp(number, 10*power)
	}
	return whole(math.RoundToEven(number))
}
