package jinja

import (
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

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

func (z zone) Repr() string {
	if z.offset == 0 {
		return "datetime.timezone.utc"
	}
	return "datetime.timezone(" + value.Repr(value.Duration(time.Duration(z.offset)*time.Second)) + ")"
}

func (z zone) attribute(name string) (any, bool) {
	if name == "utc" {
		return zone{name: "UTC"}, true
	}
	return zoneMethods.bind(z, name)
}

var zoneMethods = methods[zone]{
	"utcoffset": {"dt", func(z zone, _ *params) any { return value.Duration(time.Duration(z.offset) * time.Second) }},
	"tzname":    {"dt", func(z zone, _ *params) any { return z.name }},
	"dst":       {"dt", func(zone, *params) any { return nil }},
}

// clock is Python's time: a moment without its date. Equal ones are ==.
type clock struct {
	sinceMidnight time.Duration
	zone          zone
	zoned         bool
}

func clockOf(t value.Time) clock {
	return clock{inZone(t.Time, time.UTC).Sub(dateOf(t.Time).Time), zoneOf(t.Time), t.Zoned}
}

// on returns the moment at which the clock shows c on a day.
func (c clock) on(day time.Time) value.Time {
	return value.Time{Time: inZone(dateOf(day).Add(c.sinceMidnight), c.zone.location()), Zoned: c.zoned}
}

// moment returns c on the day that Python's strftime takes for a time.
func (c clock) moment() value.Time { return c.on(time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)) }

func (c clock) TypeName() string { return "time" }
func (c clock) String() string   { return c.moment().ISOFormat("")[len(time.DateOnly):] }

func (c clock) Repr() string {
	return strings.Replace(value.Repr(c.moment()), "datetime(1900, 1, 1, ", "time(", 1)
}

var clockAttributes = wordSet("hour minute second microsecond fold tzinfo strftime utcoffset tzname dst")

func (c clock) attribute(name string) (any, bool) {
	if clockAttributes[name] {
		return timeAttribute(c.moment(), name)
	}
	return clockMethods.bind(c, name)
}

// clockMethods put arguments for the date in front of their own, and leave the work to a datetime's methods.
var clockMethods = methods[clock]{
	"isoformat": {"timespec?", func(c clock, a *params) any {
		a.values = append([]any{"T"}, a.values...)
		_, text, _ := strings.Cut(value.Str(isoFormat(c.moment(), a)), "T")
		return text
	}},
	"replace": {"hour? minute? second? microsecond? tzinfo?", func(c clock, a *params) any {
		a.values, a.present = append(make([]any, 3), a.values...), a.present<<3
		moment, _ := replaceFields(c.moment(), a).(value.Time) // a failure is noted in a
		return clockOf(moment)
	}},
}

// comparableClocks returns two clocks as moments of one day, and any other two values as they are.
func comparableClocks(left, right any) (any, any) {
	a, ok := left.(clock)
	b, alsoOK := right.(clock)
	if ok && alsoOK {
		return a.moment(), b.moment()
	}
	return left, right
}
