package plugin

import (
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/printable"
)

// Standing is where a host is when a strategy names it.
type Standing[Step comparable] struct {
	Name string
	// Step is what the host waits at, or the zero value if it has no more steps.
	Step Step
	// Taken says that it is running, or that this answer has named it already. Entered says that it was ever started.
	Taken, Entered bool
}

// Answer is what a strategy asks for in one call.
type Answer[Host any] struct {
	// Waves has a wave of one for a host that starts alone.
	Waves    [][]Host
	Declined []Host
	Timers   []Timer
	// Notices are each one line that is fit to print.
	Notices []string
}

// ReadAnswer checks a strategy's answer, and returns what it asks for.
// claim tells where a host stands, and takes it. An error follows the words "the strategy".
func ReadAnswer[Host any, Step comparable](answer []byte, hosts []Host, claim func(Host) Standing[Step]) (a Answer[Host], err error) {
	var joined []Host
	var first Standing[Step]
	for len(answer) > 0 {
		var record abi.Record
		if record, answer, err = abi.NextRecord(answer); err != nil {
			return Answer[Host]{}, fmt.Errorf("sent a %w", err)
		}
		var standing Standing[Step]
		if record.Type == abi.RecordStart || record.Type == abi.RecordJoin || record.Type == abi.RecordDecline {
			if int(record.Host) >= len(hosts) {
				return Answer[Host]{}, fmt.Errorf("named host number %d, and there are only %d", record.Host, len(hosts))
			}
			standing = claim(hosts[record.Host])
			if err := standing.refusal(record.Type); err != nil {
				return Answer[Host]{}, err
			}
		}
		switch record.Type {
		case abi.RecordStart:
			a.Waves = append(a.Waves, []Host{hosts[record.Host]})
		case abi.RecordJoin:
			joined = append(joined, hosts[record.Host])
			if len(joined) == 1 {
				first = standing
			} else if standing.Step != first.Step {
				return Answer[Host]{}, fmt.Errorf("put %s and %s in one wave, but they wait at different steps", first.Name, standing.Name)
			}
		case abi.RecordWave:
			if len(joined) > 0 {
				a.Waves, joined = append(a.Waves, joined), nil
			}
		case abi.RecordDecline:
			a.Declined = append(a.Declined, hosts[record.Host])
		case abi.RecordTimer:
			a.Timers = append(a.Timers, Timer{ID: record.Host, Delay: time.Duration(record.Number) * time.Millisecond})
		case abi.RecordNotice:
			if len(record.Text) > longestNotice {
				return Answer[Host]{}, fmt.Errorf("sent a notice of more than %d bytes", longestNotice)
			}
			a.Notices = append(a.Notices, printable.Line(record.Text))
		case abi.RecordError:
			return Answer[Host]{}, fmt.Errorf("cannot go on: %s", record.Text)
		}
	}
	if len(joined) > 0 {
		return Answer[Host]{}, fmt.Errorf("added %s to a wave that it never started", first.Name)
	}
	return a, nil
}

func (s Standing[Step]) refusal(asked abi.RecordType) error {
	var none Step
	switch {
	case asked == abi.RecordDecline && s.Entered:
		return fmt.Errorf("declined %s after starting it", s.Name)
	case s.Taken:
		return fmt.Errorf("started %s twice", s.Name)
	case s.Step == none:
		return fmt.Errorf("started %s, which has no more tasks", s.Name)
	}
	return nil
}
