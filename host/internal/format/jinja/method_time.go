package jinja

import (
	"math"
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
	if method, ok := dateMethods.bind(t, name); ok || t.DateOnly {
		return method, ok
	}
	if name == "tzinfo" {
		if !t.Zoned {
			return nil, true
		}
		return zoneOf(t.Time), true
	}
	return datetimeMethods.bind(t, name)
}

// zone is Python's timezone.
type zone struct {
	name   string
	offset int
}

func zoneOf(t time.Time) zone {
	name, offset := t.Zone()
	if name == "" && offset == 0 {
		name = "UTC"
	} else if name == "" {
		name = "UTC" + t.Format("-07:00")
	}
	return zone{name, offset}
}

func (z zone) TypeName() string         { return "timezone" }
func (z zone) String() string           { return z.name }
func (z zone) location() *time.Location { return time.FixedZone(z.name, z.offset) }

// clock is Python's time: a moment without its date.
type clock struct{ moment value.Time }

var clockAttributes = wordSet("hour minute second microsecond strftime")

func (c clock) TypeName() string { return "time" }
func (c clock) String() string   { return c.moment.ISOFormat("")[len(time.DateOnly):] }

func (c clock) attribute(name string) (any, bool) {
	if name == "isoformat" {
		return function(name, "", func(*params) any { return c.String() }), true
	}
	v, _ := timeAttribute(c.moment, name)
	return v, clockAttributes[name]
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
		return value.Tuple{year, week, weekday(t) + 1}
	}},
	"timetuple": {"", func(t value.Time, _ *params) any {
		return append(value.Tuple(value.ListOf(fields(t.Time)[:6]).Items), weekday(t), t.YearDay(), -1)
	}},
}

var datetimeMethods = methods[value.Time]{
	"date":             {"", func(t value.Time, _ *params) any { return dateOf(t.Time) }},
	"time":             {"", func(t value.Time, _ *params) any { return clock{value.Time{Time: inZone(t.Time, time.UTC)}} }},
	"timestamp":        {"", func(t value.Time, _ *params) any { return float64(instant(t).UnixMicro()) / 1e6 }},
	"fromtimestamp":    {"timestamp", func(_ value.Time, a *params) any { return fromTimestamp(a, time.Local) }},
	"utcfromtimestamp": {"timestamp", func(_ value.Time, a *params) any { return fromTimestamp(a, time.UTC) }},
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

func fromTimestamp(a *params, in *time.Location) any {
	if !value.IsNumber(a.values[0]) {
		a.wrongType(0, "a number")
		return nil
	}
	seconds, err := asFloat(a.values[0])
	return a.or(value.Time{Time: inZone(time.UnixMicro(int64(math.RoundToEven(seconds*1e6))).In(in), time.UTC)}, err)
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
	return value.MapOf("days", days, "seconds", seconds, "microseconds", microseconds, "total_seconds", total).Get(name)
}
