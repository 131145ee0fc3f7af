// Package pytime writes and reads times by the directives of Python's strftime and strptime, in the C locale.
package pytime

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// compoundFormats are the directives that stand for others, in the C locale.
var compoundFormats = map[byte]string{
	'c': "%a %b %e %H:%M:%S %Y", 'x': "%m/%d/%y", 'X': "%H:%M:%S", 'D': "%m/%d/%y", 'F': "%Y-%m-%d",
	'T': "%H:%M:%S", 'R': "%H:%M", 'r': "%I:%M:%S %p", 'n': "\n", 't': "\t",
}

// moment is a time that may lack a zone, as Python's do.
type moment struct {
	time.Time
	Zoned bool
}

// Format writes t with the GNU C library's directives and flags. Unless zoned is set, t is only a wall clock.
func Format(t time.Time, zoned bool, format string) string {
	const widthDigits = 3
	var out strings.Builder
	for {
		text, spec, found := strings.Cut(format, "%")
		if out.WriteString(text); !found {
			return out.String()
		}
		afterFlags := strings.TrimLeft(spec, "-_0^#")
		afterWidth := strings.TrimLeft(afterFlags, "0123456789")
		flags, digits := spec[:len(spec)-len(afterFlags)], afterFlags[:len(afterFlags)-len(afterWidth)]
		rest := strings.TrimPrefix(strings.TrimPrefix(afterWidth, "E"), "O")
		text, format = "%", spec
		if width, _ := strconv.Atoi(digits); rest != "" && len(digits) <= widthDigits {
			if field, ok := (moment{t, zoned}).field(rest[0], flags, width); ok {
				text, format = field, rest[1:]
			}
		}
		out.WriteString(text)
	}
}

func (t moment) field(letter byte, flags string, width int) (string, bool) {
	n, digits, pad := t.numberFor(letter)
	if i := strings.LastIndexAny(flags, "-_0"); i >= 0 {
		pad = flags[i]
	}
	text, isText := t.textFor(letter)
	switch {
	case digits > 0 && pad == '-':
		text = strconv.Itoa(n)
	case digits > 0:
		text, width = strconv.Itoa(n), max(width, digits)
	case !isText:
		return "", false
	case strings.Contains(flags, "#") && (letter == 'p' || letter == 'Z'):
		text = strings.ToLower(text)
	case strings.ContainsAny(flags, "^#") && letter != 'P':
		text = strings.ToUpper(text)
	}
	if pad != '0' {
		pad = ' '
	}
	return strings.Repeat(string(pad), max(width-len(text), 0)) + text, true
}

// numberFor returns a directive's number, its usual width and the flag that pads it. The width is zero for no number.
func (t moment) numberFor(letter byte) (n, digits int, pad byte) {
	isoYear, isoWeek := t.ISOWeek()
	weekday, clockHour := int(t.Weekday()), cmp.Or(t.Hour()%12, 12)
	const letters, widths = "YGswuCygmdHIMSUWVeklj", "111112222222222222223"
	numbers := [len(letters)]int{
		t.Year(), isoYear, int(t.Unix()), weekday, cmp.Or(weekday, 7), t.Year() / 100, t.Year() % 100, isoYear % 100,
		int(t.Month()), t.Day(), t.Hour(), clockHour, t.Minute(), t.Second(),
		(t.YearDay() + 6 - weekday) / 7, (t.YearDay() + 6 - (weekday+6)%7) / 7, isoWeek,
		t.Day(), t.Hour(), clockHour, t.YearDay(),
	}
	i := strings.IndexByte(letters, letter)
	switch {
	case i < 0:
		return 0, 0, '_'
	case letter == 's' && !t.Zoned:
		local := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local)
		return int(local.Unix()), 1, '0'
	case letter == 'e' || letter == 'k' || letter == 'l':
		return numbers[i], 2, '_'
	}
	return numbers[i], int(widths[i] - '0'), '0'
}

var textLayouts = map[byte]string{
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'p': "PM", 'P': "pm", 'z': "-0700", '%': "%",
}

func (t moment) textFor(letter byte) (string, bool) {
	zone, offset := t.Zone()
	switch {
	case letter == 'f':
		return fmt.Sprintf("%06d", t.Nanosecond()/int(time.Microsecond)), true
	case !t.Zoned && (letter == 'z' || letter == 'Z'):
		return "", true
	case letter == 'Z' && zone == "" && offset != 0:
		return t.Format("UTC-07:00"), true
	case letter == 'Z':
		return cmp.Or(zone, "UTC"), true
	case compoundFormats[letter] != "":
		return Format(t.Time, t.Zoned, compoundFormats[letter]), true
	}
	layout, ok := textLayouts[letter]
	return t.Format(layout), ok
}
