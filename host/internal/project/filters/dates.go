package filters

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

func dateFilters() table {
	return table{
		"strftime":    define(strftime, "second utc", nil, false),
		"to_datetime": define(func(a *args) (any, error) { return value.Strptime(a.str(0), a.str(1)) }, "format", "%Y-%m-%d %H:%M:%S"),
	}
}

// strftime is the C library's, which unlike a date's method has no %f.
func strftime(a *args) (any, error) {
	const farthest = 1e15
	moment := time.Now()
	if a.given(1) {
		seconds, ok := value.Float(a.values[1])
		if !ok || !value.IsFinite(seconds) || math.Abs(seconds) > farthest {
			return nil, fmt.Errorf("%s is not a number of seconds since 1970", value.Repr(a.values[1]))
		}
		moment = time.Unix(int64(math.Floor(seconds)), 0)
	}
	if a.truth(2) {
		moment = moment.In(time.FixedZone("GMT", 0))
	}
	return value.Strftime(value.Time{Time: moment, Zoned: true}, noMicroseconds.Replace(a.str(0))), nil
}

var noMicroseconds = strings.NewReplacer("%%", "%%", "%f", "%%f")
