package value

import (
	"fmt"
	"strings"
	"time"

	"github.com/playwarden/playwarden/internal/python/pytime"
)

// Strftime is the strftime method of Python's dates.
func Strftime(t Time, format string) string { return pytime.Format(t.Time, t.Zoned, format) }

// Strptime is Python's datetime.strptime.
func Strptime(text, format string) (Time, error) {
	t, zoned, err := pytime.Parse(text, format)
	return Time{Time: t, Zoned: zoned}, err
}

// ISOFormat is Python's isoformat, with separator between the date and the time.
func (t Time) ISOFormat(separator string) string {
	text := t.Format(time.DateOnly)
	if t.DateOnly {
		return text
	}
	text += separator + t.Format(time.TimeOnly)
	if t.micros() != 0 {
		text += t.Format(".000000")
	}
	if t.Zoned {
		text += t.Format("-07:00")
	}
	return text
}

func (t Time) micros() int { return t.Nanosecond() / int(time.Microsecond) }

func (t Time) repr() string {
	date := fmt.Sprintf("%d, %d, %d", t.Year(), t.Month(), t.Day())
	if t.DateOnly {
		return "datetime.date(" + date + ")"
	}
	text := fmt.Sprintf("datetime.datetime(%s, %d, %d", date, t.Hour(), t.Minute())
	if t.Second() != 0 || t.micros() != 0 {
		text += fmt.Sprintf(", %d", t.Second())
	}
	if t.micros() != 0 {
		text += fmt.Sprintf(", %d", t.micros())
	}
	switch _, offset := t.Zone(); {
	case t.Zoned && offset == 0:
		text += ", tzinfo=datetime.timezone.utc"
	case t.Zoned:
		text += ", tzinfo=datetime.timezone(" + Duration(time.Duration(offset)*time.Second).repr() + ")"
	}
	return text + ")"
}

// Parts returns the attributes of Python's timedelta. Only days can be negative.
func (d Duration) Parts() (days, seconds, microseconds int) {
	const perSecond, perDay = 1_000_000, 86_400_000_000
	total := int(time.Duration(d).Microseconds())
	days, rest := total/perDay, total%perDay
	if rest < 0 {
		days, rest = days-1, rest+perDay
	}
	return days, rest / perSecond, rest % perSecond
}

// String returns d as Python prints it, such as "2 days, 3:04:05".
func (d Duration) String() string {
	days, seconds, micros := d.Parts()
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros != 0 {
		text += fmt.Sprintf(".%06d", micros)
	}
	switch days {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, text)
	}
	return fmt.Sprintf("%d days, %s", days, text)
}

func (d Duration) repr() string {
	days, seconds, micros := d.Parts()
	names := [...]string{"days", "seconds", "microseconds"}
	var parts []string
	for i, n := range [...]int{days, seconds, micros} {
		if n != 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", names[i], n))
		}
	}
	if parts == nil {
		return "datetime.timedelta(0)"
	}
	return "datetime.timedelta(" + strings.Join(parts, ", ") + ")"
}
