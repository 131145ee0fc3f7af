package filters

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

func sizeFilters() table {
	return table{
		"human_readable": define(humanReadable, "isbits unit", false, nil),
		"human_to_bytes": define(humanToBytes, "default_unit isbits", nil, false),
		"filesizeformat": define(fileSizeFormat, "binary", false),
	}
}

// unitLetters and unitPrefixes name each power of 1024.
const unitLetters = "BKMGTPEZY"

var unitPrefixes = [...]string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"}

func unitSize(power int) float64 { return math.Ldexp(1, 10*power) }

func humanReadable(a *args) (any, error) {
	size, unit := a.number(0), strings.ToUpper(a.optionalText(2))
	power := len(unitLetters) - 1
	for power > 0 && (a.given(2) && unit != unitLetters[power:power+1] || !a.given(2) && size < unitSize(power)) {
		power--
	}
	name := "Bytes"
	if a.truth(1) {
		name = "bits"
	}
	if power > 0 {
		name = unitLetters[power:power+1] + name[:1]
	}
	return fmt.Sprintf("%.2f %s", size/unitSize(power), name), nil
}

var sizePattern = regexp.MustCompile(`^([0-9]*\.?[0-9]+)(?:\s*([A-Za-z]+))?\s*$`)

func humanToBytes(a *args) (any, error) {
	parts := sizePattern.FindStringSubmatch(a.text(0))
	if parts == nil {
		return nil, fmt.Errorf("%q is not a size such as 10M or 1.5 GB", a.text(0))
	}
	number, _ := strconv.ParseFloat(parts[1], 64)
	unit := cmp.Or(parts[2], a.optionalText(1), "B")
	power := strings.Index(unitLetters, strings.ToUpper(unit[:1]))
	if power < 0 {
		return nil, fmt.Errorf("the unit %q does not start with one of the letters %s", unit, unitLetters)
	}
	short, long := "B", "byte"
	if a.truth(2) {
		short, long = "b", "bit"
	}
	short, long = unitLetters[power:power+1]+short, unitPrefixes[power]+long
	if len(unit) > 1 && unit != short && !strings.EqualFold(unit, long) {
		return nil, fmt.Errorf("the unit %q is not known here; write %s or %s", unit, short, long)
	}
	return value.Truncate(math.RoundToEven(number * unitSize(power)))
}

func fileSizeFormat(a *args) (any, error) {
	size, ok := value.Float(a.values[0])
	a.expect(ok, 0, "a number")
	base, letters, suffix := 1000.0, "kMGTPEZY", "B"
	if a.truth(1) {
		base, letters, suffix = 1024, unitLetters[1:], "iB"
	}
	switch {
	case size == 1:
		return "1 Byte", nil
	case size < base:
		return fmt.Sprintf("%d Bytes", int(size)), nil
	}
	unit := base * base
	for ; size >= unit && len(letters) > 1; unit *= base {
		letters = letters[1:]
	}
	return fmt.Sprintf("%.1f %c%s", base*size/unit, letters[0], suffix), nil
}
