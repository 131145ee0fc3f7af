package jinja

import (
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

const (
	dateFields = "year month day"
	timeFields = dateFields + " hour minute second microsecond"
	// unixOrdinal is the number of 1 January 1970, if 1 January of the year 1 is day 1.
	unixOrdinal = 719163
)

func fields(t time.Time) []int {
	return []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

func fromFields(n []int, zone *time.Location) time.Time {
	return time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], n[6]*1000, zone)
}

// inZone returns the moment at which another zone's clocks show what t shows.
func inZone(t time.Time, zone *time.Location) time.Time { return fromFields(fields(t), zone) }

// instant returns the moment that t means. Without a zone, it is in local time.
func instant(t value.Time) time.Time {
	if t.Zoned {
		return t.Time
	}
	return inZone(t.Time, time.Local)
}

func timeAttribute(t value.Time, name string) (any, bool) {
	names := timeFields
	if t.DateOnly {
		names = dateFields
	}
	for i, field := range strings.Fields(names) {
		if field == name {
			return fields(t.Time)[i], true
		}
	}
	switch name {
	case "min":
		return like(t, time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC)), true
	case "max":
		return like(t, time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC)), true
	case "resolution":
		if t.DateOnly {
			return value.Duration(24 * time.Hour), true
		}
		return value.Duration(time.Microsecond), true
	}
	if method, ok := dateMethods.bind(t, name); ok || t.DateOnly {
		return method, ok
	}
	switch {
	case name == "fold":
		return 0, true
	case name == "tzinfo" && t.Zoned:
		return zoneOf(t.Time), true
	case name == "tzinfo":
		return nil, true
	}
	return datetimeMethods.bind(t, name)
}

// like returns what a clock shows at a moment, as a date or as a datetime without a zone: whichever t is.
func like(t value.Time, moment time.Time) value.Time {
	if t.DateOnly {
		return dateOf(moment)
	}
	return value.Time{Time: inZone(moment, time.UTC)}
}

var (
	calendarNames  = strings.Fields("year week weekday")
	timeTupleNames = strings.Fields("tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst tm_zone tm_gmtoff")
)

func timeTuple(t value.Time, isDST int) any {
	items := value.ListOf(fields(t.Time)[:6]).Items
	items = append(items, weekday(t), t.YearDay(), isDST)
	return &value.NamedTuple{Tuple: items, Names: timeTupleNames, Module: "time", Type: "struct_time"}
}

func weekday(t value.Time) int { return (int(t.Weekday()) + 6) % 7 }

func dateOf(t time.Time) value.Time {
	return value.Time{Time: time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}
}

var dateMethods = methods[value.Time]{
	"strftime":   {"format", func(t value.Time, a *params) any { return value.Strftime(t, a.string(0)) }},
	"ctime":      {"", func(t value.Time, _ *params) any { return t.Format(time.ANSIC) }},
	"isoformat":  {"sep? timespec?", isoFormat},
	"weekday":    {"", func(t value.Time, _ *params) any { return weekday(t) }},
	"isoweekday": {"", func(t value.Time, _ *params) any { return weekday(t) + 1 }},
	"toordinal":  {"", func(t value.Time, _ *params) any { return int(dateOf(t.Time).Unix()/86400) + unixOrdinal }},
	"replace":    {"year? month? day? hour? minute? second? microsecond? tzinfo?", replaceFields},
	"isocalendar": {"", func(t value.Time, _ *params) any {
		year, week := t.ISOWeek()
		return &value.NamedTuple{Tuple: value.Tuple{year, week, weekday(t) + 1}, Names: calendarNames, Module: "datetime", Type: "IsoCalendarDate"}
	}},
	"timetuple": {"", func(t value.Time, _ *params) any { return timeTuple(t, -1) }},

	"today":           {"", func(t value.Time, _ *params) any { return like(t, time.Now()) }},
	"fromtimestamp":   {"timestamp tz?", func(t value.Time, a *params) any { return localOrZoned(t, timestamp(a), a, 1) }},
	"fromordinal":     {"ordinal", fromOrdinal},
	"fromisocalendar": {"year week day", fromISOCalendar},
	"fromisoformat":   {"text", fromISOFormat},
}

var datetimeMethods = methods[value.Time]{
	"date":             {"", func(t value.Time, _ *params) any { return dateOf(t.Time) }},
	"time":             {"", func(t value.Time, _ *params) any { return clockOf(like(t, t.Time)) }},
	"timetz":           {"", func(t value.Time, _ *params) any { return clockOf(t) }},
	"timestamp":        {"", func(t value.Time, _ *params) any { return float64(instant(t).UnixMicro()) / 1e6 }},
	"utctimetuple":     {"", func(t value.Time, _ *params) any { return timeTuple(like(t, t.UTC()), 0) }},
	"dst":              {"", func(value.Time, *params) any { return nil }}, // every zone here is a fixed offset
	"now":              {"tz?", func(t value.Time, a *params) any { return localOrZoned(t, time.Now(), a, 0) }},
	"utcnow":           {"", func(t value.Time, _ *params) any { return like(t, time.Now().UTC()) }},
	"utcfromtimestamp": {"timestamp", func(t value.Time, a *params) any { return like(t, timestamp(a).UTC()) }},
	"combine":          {"date time", combineDateAndClock},
	"strptime": {"text format", func(_ value.Time, a *params) any {
		return a.or(value.Strptime(a.string(0), a.string(1)))
	}},
	"astimezone": {"tz?", func(t value.Time, a *params) any {
		to, ok := a.values[0].(zone)
		if a.values[0] == nil {
			to = zoneOf(instant(t).Local())
		} else if !ok {
			a.wrongType(0, "a time zone")
		}
		return value.Time{Time: instant(t).In(to.location()), Zoned: true}
	}},
	"utcoffset": {"", func(t value.Time, _ *params) any {
		if !t.Zoned {
			return nil
		}
		return value.Duration(time.Duration(zoneOf(t.Time).offset) * time.Second)
	}},
	"tzname": {"", func(t value.Time, _ *params) any {
		if !t.Zoned {
			return nil
		}
		return zoneOf(t.Time).name
	}},
}

var clockLayouts = map[string]string{
	"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
}

func isoFormat(t value.Time, a *params) any {
	separator, precision := a.text(0, "T"), a.text(1, "auto")
	if precision == "auto" || t.DateOnly {
		return t.ISOFormat(separator)
	}
	layout, ok := clockLayouts[precision]
	if !ok {
		return a.fail("there is no timespec %q", precision)
	}
	if t.Zoned {
		layout += "-07:00"
	}
	return t.Format(time.DateOnly) + separator + t.Format(layout)
}

func replaceFields(t value.Time, a *params) any {
	wanted, location := fields(t.Time), t.Location()
	for i := range wanted {
		wanted[i] = a.int(i, wanted[i])
	}
	if at := len(wanted); a.given(at) {
		to, zoned := a.values[at].(zone)
		if location, t.Zoned = time.UTC, zoned; zoned {
			location = to.location()
		} else if a.values[at] != nil {
			a.wrongType(at, "a time zone")
		}
	}
	t.Time = fromFields(wanted, location)
	for i, n := range fields(t.Time) {
		if n != wanted[i] || t.Year() < 1 || t.Year() > 9999 {
			return a.fail("there is no such date or time")
		}
	}
	if t.DateOnly && a.present >= 1<<3 {
		return a.fail("a date has only a year, a month and a day")
	}
	return t
}

func durationAttribute(d value.Duration, name string) (any, bool) {
	days, seconds, microseconds := d.Parts()
	total := function("total_seconds", "", func(*params) any { return float64(time.Duration(d).Microseconds()) / 1e6 })
	return value.MapOf("days", days, "seconds", seconds, "microseconds", microseconds, "total_seconds", total,
		"resolution", value.Duration(time.Microsecond)).Get(name)
}
