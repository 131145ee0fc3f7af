package yaml

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/yamltext"
)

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
	return text == "yes" || text == "true" || text == "on", yamltext.ImplicitTag(text) == "!!bool"
}

func parseInt(text string) (any, bool) {
	if n, err := strconv.Atoi(text); err == nil && text[0] > '0' {
		return n, true
	}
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
	return value.Shrink(n), true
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

func parseTime(text string) (any, bool) {
	const year, month, day, hour, minute, second, micros, sign, zoneHours, zoneMinutes = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	parts := yamltext.TimeParts(text)
	if parts == nil {
		return nil, false
	}
	parts[micros] = (parts[micros] + "000000")[:6]
	n := make([]int, len(parts))
	for i, part := range parts {
		n[i], _ = strconv.Atoi(part) // a part that is absent counts as zero
	}
	zone, offset := time.UTC, n[zoneHours]*3600+n[zoneMinutes]*60
	if parts[sign] == "-" {
		offset = -offset
	}
	if offset != 0 {
		zone = time.FixedZone("", offset)
	}
	t := time.Date(n[year], time.Month(n[month]), n[day], n[hour], n[minute], n[second], n[micros]*1000, zone)
	valid := n[year] > 0 && int(t.Month()) == n[month] && t.Day() == n[day] && t.Hour() == n[hour] && t.Minute() == n[minute]
	return value.Time{Time: t, DateOnly: parts[hour] == "", Zoned: parts[sign] != "" || strings.HasSuffix(text, "Z")}, valid
}

func parseBinary(text string) (any, bool) {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	return value.Bytes(data), err == nil
}
