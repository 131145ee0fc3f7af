package strategy

import (
	"math"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// Batch is the hosts that go through a play together: all of them, or as many as serial says.
type Batch struct {
	// Hosts holds each host, in the play's order. Don't change it.
	Hosts []*Host
	// Moved holds the hosts that the engine has reported since the last call. In the first call, that is all of them.
	Moved []*Host
	// Forks is how many steps the engine runs at once.
	Forks int
	// Rung holds the ids of the timers that have run out since the last call.
	Rung []uint32

	name         string
	options      map[string]string
	steps        map[Step]*stepLabel
	limited      bool
	failureLimit int

	running, inside, failed int
	// outside is where in Hosts to look for one that has not entered the play.
	outside int
	waiting queue
	output  []byte
}

func newBatch(begin abi.Record) *Batch {
	return &Batch{
		Forks: int(begin.Number), name: begin.Text, options: map[string]string{}, waiting: queue{byStep: map[Step]*group{}},
		steps: map[Step]*stepLabel{},
	}
}

// apply takes in a record from the engine.
func (b *Batch) apply(r abi.Record) {
	switch r.Type {
	case abi.RecordOption:
		name, text, _ := strings.Cut(r.Text, "=")
		b.options[name] = text
	case abi.RecordFailureLimit:
		b.limited, b.failureLimit = true, int(r.Number)
	case abi.RecordHost:
		b.Hosts = append(b.Hosts, &Host{Name: r.Text, Index: len(b.Hosts)})
	case abi.RecordReady:
		b.report(r, Waiting)
	case abi.RecordDone:
		b.report(r, Done)
	case abi.RecordVariable:
		b.Hosts[r.Host].variables = append(b.Hosts[r.Host].variables, r.Text)
	case abi.RecordGroup:
		b.Hosts[r.Host].Groups = append(b.Hosts[r.Host].Groups, r.Text)
	case abi.RecordStep:
		b.label(Step(r.Number)).name = r.Text
	case abi.RecordTag:
		label := b.label(Step(r.Number))
		label.tags = append(label.tags, r.Text)
	case abi.RecordRing:
		b.Rung = append(b.Rung, r.Host)
	}
}

func (b *Batch) report(r abi.Record, state State) {
	host := b.Hosts[r.Host]
	b.count(host, -1)
	host.state, host.Step, host.Outcome = state, Step(r.Number), r.Outcome
	b.count(host, +1)
	b.waiting.add(host)
	if !host.moved {
		host.moved = true
		b.Moved = append(b.Moved, host)
	}
}

// count adds a host to the totals, or takes it out of them.
func (b *Batch) count(host *Host, n int) {
	if host.state == Running {
		b.running += n
	}
	if host.entered && host.state != Done {
		b.inside += n
	}
	if host.failed() {
		b.failed += n
	}
}

// Option returns one of the manifest's options as JSON, if the play or a default sets it.
func (b *Batch) Option(name string) (text string, ok bool) {
	text, ok = b.options[name]
	return text, ok
}

// Running returns how many hosts are running a step.
func (b *Batch) Running() int { return b.running }

// Inside returns how many hosts have entered the play and are not done.
func (b *Batch) Inside() int { return b.inside }

// Failed returns how many hosts have ended as failed or unreachable.
func (b *Batch) Failed() int { return b.failed }

// PastFailureLimit reports whether more hosts have failed than the play allows.
func (b *Batch) PastFailureLimit() bool { return b.limited && b.failed > b.failureLimit }

// Earliest returns the hosts that wait at the earliest step, in the play's order. The caller may reorder the slice.
func (b *Batch) Earliest() []*Host { return b.waiting.earliest(b.Hosts) }

// NextOutside returns the first waiting host that has not entered the play, or nil if there is none.
func (b *Batch) NextOutside() *Host {
	for ; b.outside < len(b.Hosts); b.outside++ {
		if host := b.Hosts[b.outside]; !host.entered && host.state == Waiting {
			return host
		}
	}
	return nil
}

// Start runs the step that a host waits at. The host is reported as soon as that ends.
func (b *Batch) Start(host *Host) { b.start(host, abi.RecordStart) }

// Wave starts hosts that all wait at one step, in the given order. They are reported together, when the last has ended.
func (b *Batch) Wave(hosts []*Host) {
	if len(hosts) == 0 {
		return
	}
	for _, host := range hosts {
		b.start(host, abi.RecordJoin)
	}
	b.send(abi.Record{Type: abi.RecordWave})
}

func (b *Batch) start(host *Host, how abi.RecordType) {
	b.count(host, -1)
	host.state, host.entered = Running, true
	b.count(host, +1)
	b.send(abi.Record{Type: how, Host: uint32(host.Index)})
}

// Decline gives up a host that has not entered the play. The run fails, and the recap names the host.
func (b *Batch) Decline(host *Host) {
	host.state = Done
	b.send(abi.Record{Type: abi.RecordDecline, Host: uint32(host.Index)})
}

// Fail ends the run with a reason, such as an option that makes no sense.
func (b *Batch) Fail(reason string) { b.send(abi.Record{Type: abi.RecordError, Text: reason}) }

// SetTimer has the strategy called after a delay of at most a day, with the id in Rung. It replaces a timer with that id.
func (b *Batch) SetTimer(id uint32, delay time.Duration) {
	b.send(abi.Record{Type: abi.RecordTimer, Host: id, Number: uint32(min(max(delay.Milliseconds(), 0), math.MaxUint32))})
}

// Notice shows the user a line.
func (b *Batch) Notice(text string) { b.send(abi.Record{Type: abi.RecordNotice, Text: text}) }

func (b *Batch) send(r abi.Record) { b.output = r.Append(b.output) }
