package jinja

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// These are the class methods of date and datetime, which make a new one. A template reaches them through any value
// of the type, as in now().fromisoformat(text).

// localOrZoned returns a moment in the zone that argument i gives, or else in local time without a zone.
func localOrZoned(t value.Time, moment time.Time, a *params, i int) any {
	if a.values[i] == nil {
		return like(t, moment.Local())
	}
	in, ok := a.values[i].(zone)
	if !ok || t.DateOnly {
		a.wrongType(i, "a datetime's time zone")
	}
	return value.Time{Time: moment.In(in.location()).Truncate(time.Microsecond), Zoned: true}
}

func timestamp(a *params) time.Time {
	if !value.IsNumber(a.values[0]) {
		a.wrongType(0, "a number")
		return time.Time{}
	}
	seconds, err := asFloat(a.values[0])
	a.or(nil, err)
	return time.UnixMicro(int64(math.RoundToEven(seconds * 1e6)))
}

func fromOrdinal(t value.Time, a *params) any {
	const last = 3652059 // 31 December 9999
	day := a.int(0, 0)
	if day < 1 || day > last {
		return a.fail("there is no day %d", day)
	}
	return like(t, time.Date(1, 1, day, 0, 0, 0, 0, time.UTC))
}

func fromISOCalendar(t value.Time, a *params) any {
	day, ok := isoWeekDay(a.int(0, 0), a.int(1, 0), a.int(2, 0))
	if !ok {
		return a.fail("there is no such week or day")
	}
	return like(t, day)
}

func isoWeekDay(year, week, day int) (time.Time, bool) {
	inFirstWeek := time.Date(year, 1, 4, 0, 0, 0, 0, time.UTC)
	found := inFirstWeek.AddDate(0, 0, 7*(week-1)+day-1-weekday(value.Time{Time: inFirstWeek}))
	foundYear, foundWeek := found.ISOWeek()
	return found, foundYear == year && foundWeek == week && day >= 1 && day <= 7 && year >= 1 && year <= 9999
}

// isoSyntax has the groups year, month and day, week, weekday, time, fraction and zone.
var isoSyntax = regexp.MustCompile(
	`^(\d{4})-?(?:(\d\d-?\d\d)|W(\d\d)(?:-?(\d))?)(?:.(\d\d(?::?\d\d){0,2})([.,]\d+)?(Z|[-+]\d\d(?::?\d\d){0,2})?)?$`)

func fromISOFormat(t value.Time, a *params) any {
	parsed, ok := parseISO(a.string(0), t.DateOnly)
	if !ok {
		return a.fail("%s is not in the form of ISO 8601", value.Repr(a.values[0]))
	}
	return parsed
}

func parseISO(text string, dateOnly bool) (value.Time, bool) {
	m := isoSyntax.FindStringSubmatch(text)
	if m == nil || dateOnly && m[5] != "" {
		return value.Time{}, false
	}
	date := m[1] + strings.ReplaceAll(m[2], "-", "")
	if m[3] != "" {
		number := func(digits string) int {
			n, _ := strconv.Atoi(digits) // the pattern lets only digits through
			return n
		}
		day, ok := isoWeekDay(number(m[1]), number(m[3]), number((m[4] + "1")[:1]))
		if !ok {
			return value.Time{}, false
		}
		date = day.Format("20060102")
	}
	// Both the time and the offset are filled up to hours, minutes and seconds.
	filled := func(digits string) string { return (strings.ReplaceAll(digits, ":", "") + "000000")[:6] }
	offset := "Z"
	if len(m[7]) > 1 {
		offset = m[7][:1] + filled(m[7][1:])
	}
	moment, err := time.ParseInLocation("20060102150405Z070000", date+filled(m[5])+m[6]+offset, time.UTC)
	return value.Time{Time: moment.Truncate(time.Microsecond), DateOnly: dateOnly, Zoned: m[7] != ""}, err == nil
}

func combineDateAndClock(_ value.Time, a *params) any {
	date, isDate := a.values[0].(value.Time)
	at, isClock := a.values[1].(clock)
	if !isDate || !isClock {
		return a.fail("it needs a date and a time")
	}
	return at.on(date.Time)
}
