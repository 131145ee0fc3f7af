// Package pytime reads times as Python's strptime does.
package pytime

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/playwarden/playwarden/internal/pyre"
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
	"z": `[+-]\d\d:?[0-5]\d(?::?[0-5]\d)?|(?-i:Z)`, "Z": `utc|gmt`, "b": shortMonths, "a": shortDays,
	"B": `january|february|march|april|may|june|july|august|september|october|november|december`,
	"A": `monday|tuesday|wednesday|thursday|friday|saturday|sunday`,
}

// compoundFormats are the directives that stand for others.
var compoundFormats = map[string]string{"c": "%a %b %d %H:%M:%S %Y", "x": "%m/%d/%y", "X": "%H:%M:%S"}

// Parse is Python's datetime.strptime, in the C locale. A text that names no offset is not zoned, and is read as UTC.
func Parse(text, format string) (t time.Time, zoned bool, err error) {
	pattern, err := timePattern(format)
	if err != nil {
		return t, false, err
	}
	re, err := pyre.Compile(pattern, pyre.IgnoreCase|pyre.ASCII)
	if err != nil {
		return t, false, fmt.Errorf("the time format %q uses a directive twice", format)
	}
	mismatch := fmt.Errorf("the time %q does not match the format %q", text, format)
	match, err := re.Match(text)
	if match == nil {
		return t, false, cmp.Or(err, mismatch)
	}
	if _, end := match.Span(0); end < len(text) {
		return t, false, mismatch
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
	var pattern strings.Builder
	for format != "" {
		_, size := utf8.DecodeRuneInString(format)
		if format[0] == '%' {
			size = min(2, len(format))
		}
		piece := format[:size]
		format = format[size:]
		switch letter, isDirective := strings.CutPrefix(piece, "%"); {
		case strings.TrimSpace(piece) == "":
			format = strings.TrimLeftFunc(format, unicode.IsSpace)
			pattern.WriteString(`\s+`)
		case !isDirective || letter == "%":
			pattern.WriteString(pyre.Escape(letter))
		case compoundFormats[letter] != "":
			format = compoundFormats[letter] + format
		case letter == "Z":
			local, _ := time.Now().Zone()
			fmt.Fprintf(&pattern, "(?:%s|%s)", fieldPatterns[letter], pyre.Escape(local))
		case fieldPatterns[letter] != "":
			fmt.Fprintf(&pattern, "(?P<%s>%s)", letter, fieldPatterns[letter])
		default:
			return "", fmt.Errorf("%s cannot be used to read a time", piece)
		}
	}
	return pattern.String(), nil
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
