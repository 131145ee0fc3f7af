package yaml

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/value"
)

// The forms of YAML 1.1's types.
var (
	intForm   = regexp.MustCompile(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)
	floatForm = regexp.MustCompile(`^(([-+]?[0-9][0-9_]*\.|\.[0-9])[0-9_]*([eE][-+][0-9]+)?` +
		`|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	timeForm = regexp.MustCompile(`^(\d{4})-(\d\d?)-(\d\d?)` +
		`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+])(?:(\d\d?)(?::(\d\d))?)?)?)?$`)
)

// implicitTag returns the type of a plain scalar, or "" for a string.
func implicitTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE",
		"on", "On", "ON", "off", "Off", "OFF":
		return "!!bool"
	}
	switch {
	case strings.IndexByte("0123456789+-.", text[0]) < 0:
		return ""
	case intForm.MatchString(text):
		return "!!int"
	case floatForm.MatchString(text):
		return "!!float"
	case len(text) >= len(time.DateOnly) && timeParts(text) != nil:
		return "!!timestamp"
	}
	return ""
}

var scalarTypes = map[string]func(text string) (any, bool){
	"!!null":      func(string) (any, bool) { return nil, true },
	"!!bool":      parseBool,
	"!!int":       parseInt,
	"!!float":     parseFloat,
	"!!timestamp": parseTime,
	"!!binary":    parseBinary,
}

func parseBool(text string) (any, bool) {
	text = strings.ToLower(text)
	return text == "yes" || text == "true" || text == "on", implicitTag(text) == "!!bool"
}

func parseInt(text string) (any, bool) {
	n := new(big.Int)
	digits := strings.TrimLeft(strings.ReplaceAll(text, "_", ""), "+-")
	base := 0
	if strings.Contains(digits, ":") {
		base = 10
	}
	for part := range strings.SplitSeq(digits, ":") {
		place, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, false
		}
		n.Mul(n, big.NewInt(60)).Add(n, place)
	}
	if text[0] == '-' {
		n.Neg(n)
	}
	if n.IsInt64() {
		return int(n.Int64()), true
	}
	return n, true
}

func parseFloat(text string) (any, bool) {
	sign := 1.0
	if strings.HasPrefix(text, "-") {
		sign = -1
	}
	digits := strings.ToLower(strings.TrimLeft(strings.ReplaceAll(text, "_", ""), "+-"))
	switch digits {
	case ".inf":
		return math.Inf(int(sign)), true
	case ".nan":
		return math.NaN(), true
	}
	sum := 0.0
	for part := range strings.SplitSeq(digits, ":") {
		place, err := strconv.ParseFloat(part, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return nil, false
		}
		sum = sum*60 + place
	}
	return sign * sum, true
}

// timeParts returns timeForm's groups, or nil if text is no timestamp.
func timeParts(text string) []string {
	parts := timeForm.FindStringSubmatch(text)
	if parts == nil || (parts[8] == "+" || parts[8] == "-") != (parts[9] != "") {
		return nil
	}
	return parts
}

func parseTime(text string) (any, bool) {
	parts := timeParts(text)
	if parts == nil {
		return nil, false
	}
	parts[7] = (parts[7] + "000000")[:6]
	n := make([]int, len(parts))
	for i, part := range parts {
		n[i], _ = strconv.Atoi(part) // a part that is absent counts as zero
	}
	zone, offset := time.UTC, n[9]*3600+n[10]*60
	if parts[8] == "-" {
		offset = -offset
	}
	if offset != 0 {
		zone = time.FixedZone("", offset)
	}
	t := time.Date(n[1], time.Month(n[2]), n[3], n[4], n[5], n[6], n[7]*1000, zone)
	valid := n[1] > 0 && int(t.Month()) == n[2] && t.Day() == n[3] && t.Hour() == n[4] && t.Minute() == n[5]
	return value.Time{Time: t, DateOnly: parts[4] == "", Zoned: parts[8] != ""}, valid
}

func parseBinary(text string) (any, bool) {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	return value.Bytes(data), err == nil
}
