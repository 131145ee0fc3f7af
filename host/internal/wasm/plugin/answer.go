package plugin

import (
	"fmt"

	"github.com/playwarden/playwarden/abi"
)

// Standing is where a host is when a strategy names it.
type Standing[Step comparable] struct {
	Name string
	// Step is what the host waits at, or the zero value if it has no more steps.
	Step Step
	// Taken says that it is running, or that this answer has named it already. Entered says that it was ever started.
	Taken, Entered bool
}

// ReadAnswer checks a strategy's answer, and returns what it asks for. A host that starts alone is a wave of one.
// claim tells where a host stands, and takes it. An error follows the words "the strategy".
func ReadAnswer[Host any, Step comparable](answer []byte, hosts []Host, claim func(Host) Standing[Step]) (waves [][]Host, declined []Host, err error) {
	var joined []Host
	var first Standing[Step]
	for len(answer) > 0 {
		var record abi.Record
		if record, answer, err = abi.NextRecord(answer); err != nil {
			return nil, nil, fmt.Errorf("sent a %w", err)
		}
		var standing Standing[Step]
		if record.Type == abi.RecordStart || record.Type == abi.RecordJoin || record.Type == abi.RecordDecline {
			if int(record.Host) >= len(hosts) {
				return nil, nil, fmt.Errorf("named host number %d, and there are only %d", record.Host, len(hosts))
			}
			standing = claim(hosts[record.Host])
			if err := standing.refusal(record.Type); err != nil {
				return nil, nil, err
			}
		}
		switch record.Type {
		case abi.RecordStart:
			waves = append(waves, []Host{hosts[record.Host]})
		case abi.RecordJoin:
			joined = append(joined, hosts[record.Host])
			if len(joined) == 1 {
				first = standing
			} else if standing.Step != first.Step {
				return nil, nil, fmt.Errorf("put %s and %s in one wave, but they wait at different steps", first.Name, standing.Name)
			}
		case abi.RecordWave:
			if len(joined) > 0 {
				waves, joined = append(waves, joined), nil
			}
		case abi.RecordDecline:
			declined = append(declined, hosts[record.Host])
		case abi.RecordError:
			return nil, nil, fmt.Errorf("cannot go on: %s", record.Text)
		}
	}
	if len(joined) > 0 {
		return nil, nil, fmt.Errorf("added %s to a wave that it never started", first.Name)
	}
	return waves, declined, nil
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
