package pytime

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/internal/python/pyre"
)

const (
	shortMonths = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
	shortDays   = "mon|tue|wed|thu|fri|sat|sun"
)

// fieldPatterns say what each directive reads.
var fieldPatterns = map[string]string{
	"Y": `\d{4}`, "G": `\d{4}`, "y": `\d\d`, "m": `1[0-2]|0?[1-9]`, "d": `3[01]|[12]\d|[0 ]?[1-9]`,
	"H": `2[0-3]|[01]?\d`, "I": `1[0-2]|[0 ]?[1-9]`, "M": `[0-5]?\d`, "S": `6[01]|[0-5]?\d`, "f": `\d{1,6}`,
	"j": `36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`, "w": `[0-6]`, "u": `[1-7]`,
	"U": `5[0-3]|[0-4]?\d`, "W": `5[0-3]|[0-4]?\d`, "V": `5[0-3]|[0-4]?\d`, "p": `am|pm`,
	"z": `[+-]\d\d:?[0-5]\d(?::?[0-5]\d)?|(?-i:Z)`, "b": shortMonths, "a": shortDays,
	"B": `january|february|march|april|may|june|july|august|september|october|november|december`,
	"A": `monday|tuesday|wednesday|thursday|friday|saturday|sunday`,
}

// Parse is Python's datetime.strptime. Where the format reads no zone, zoned is false and t is a wall clock in UTC.
func Parse(text, format string) (t time.Time, zoned bool, err error) {
	pattern, err := timePattern(format)
	if err != nil {
		return t, false, err
	}
	re, err := pyre.Compile(pattern, pyre.IgnoreCase|pyre.ASCII)
	if err != nil {
		return t, false, fmt.Errorf("the time format %q reads one part twice", format)
	}
	match, err := re.FullMatch(text)
	if match == nil {
		return t, false, cmp.Or(err, fmt.Errorf("the time %q does not match the format %q", text, format))
	}
	fields := timeFields{}
	for i, name := range re.GroupNames() {
		field, _ := match.Group(i)
		fields[name] = strings.ToLower(strings.TrimSpace(field))
	}
	date, ok := fields.date()
	if !ok || fields.number("S") > 59 {
		return t, false, fmt.Errorf("there is no such time as %q", text)
	}
	return fields.onDate(date), fields["z"] != "", nil
}

func timePattern(format string) (string, error) {
	const spaces = " \t\n\r\v\f"
	var pattern strings.Builder
	for format != "" {
		switch trimmed := strings.TrimLeft(format, spaces); {
		case trimmed != format:
			pattern.WriteString(`\s+`)
			format = trimmed
		case format[0] == '%':
			letter := format[1:min(len(format), 2)]
			field, err := fieldPattern(letter)
			if err != nil {
				return "", err
			}
			pattern.WriteString(field)
			format = format[2:]
		default:
			pattern.WriteString(pyre.Escape(format[:1]))
			format = format[1:]
		}
	}
	return pattern.String(), nil
}

func fieldPattern(letter string) (string, error) {
	switch {
	case letter == "%":
		return letter, nil
	case letter == "c" || letter == "x" || letter == "X":
		return timePattern(strings.ReplaceAll(compoundFormats[letter[0]], "%e", "%d"))
	case letter == "Z":
		local, _ := time.Now().Zone()
		return "(?:utc|gmt|" + pyre.Escape(local) + ")", nil
	case fieldPatterns[letter] != "":
		return "(?P<" + letter + ">" + fieldPatterns[letter] + ")", nil
	}
	return "", fmt.Errorf("%%%s cannot be used to read a time", letter)
}

// timeFields holds what each directive read, by its letter.
type timeFields map[string]string

func (f timeFields) number(letter string) int {
	n, _ := strconv.Atoi(f[letter])
	return n
}

// nameNumber returns the place of a month's or a day's name in a list, from 1, or zero for no name.
func nameNumber(list, name string) int {
	if name == "" {
		return 0
	}
	return strings.Index(list, name[:3])/len("jan|") + 1
}

func (f timeFields) date() (time.Time, bool) {
	year := 1900
	if f["Y"] != "" {
		year = f.number("Y")
	} else if f["y"] != "" {
		year = 1969 + (f.number("y")+31)%100
	}
	weekday := cmp.Or(f.number("u"), nameNumber(shortDays, cmp.Or(f["a"], f["A"])))
	if f["w"] != "" {
		weekday = cmp.Or(f.number("w"), 7)
	}
	january := func(year, day int) time.Time { return time.Date(year, time.January, day, 0, 0, 0, 0, time.UTC) }
	switch first := int(january(year, 1).Weekday()); {
	case f["j"] != "":
		return january(year, f.number("j")), true
	case f["G"] != "" || f["V"] != "":
		monday := 4 - (int(january(f.number("G"), 4).Weekday())+6)%7
		return january(f.number("G"), monday+7*(f.number("V")-1)+weekday-1), f["G"] != "" && f["V"] != "" && weekday != 0
	case f["U"] != "" && weekday != 0:
		return january(year, dayOfYear(first, f.number("U"), weekday%7)), true
	case f["W"] != "" && weekday != 0:
		return january(year, dayOfYear((first+6)%7, f.number("W"), weekday-1)), true
	}
	month := cmp.Or(f.number("m"), nameNumber(shortMonths, cmp.Or(f["b"], f["B"])), 1)
	day := cmp.Or(f.number("d"), 1)
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date, date.Day() == day && year > 0
}

// dayOfYear finds a day of a week, where week 1 is the first full one and the year starts on the weekday first.
func dayOfYear(first, week, weekday int) int {
	if week == 0 {
		return 1 + weekday - first
	}
	return 1 + (7-first)%7 + 7*(week-1) + weekday
}

func (f timeFields) onDate(date time.Time) time.Time {
	hour := f.number("H")
	if f["I"] != "" {
		if hour = f.number("I") % 12; f["p"] == "pm" {
			hour += 12
		}
	}
	nanos, _ := strconv.Atoi((f["f"] + "000000000")[:9])
	zone := time.UTC
	if digits := strings.ReplaceAll(f["z"], ":", ""); len(digits) > 1 {
		hhmmss, _ := strconv.Atoi((digits + "00")[:7])
		zone = time.FixedZone("", hhmmss/10000*3600+hhmmss/100%100*60+hhmmss%100)
	}
	year, month, day := date.Date()
	return time.Date(year, month, day, hour, f.number("M"), f.number("S"), nanos, zone)
}
