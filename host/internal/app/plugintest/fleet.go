package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// mostSteps is the most that stepID keeps apart.
const mostSteps = 10006

// stepID scrambles a step's place, so that a strategy that compares the numbers is found out.
func stepID(step int) uint32 { return uint32(step * 7919 % (mostSteps + 1)) }

// unheardOf is a record that no engine sends. A strategy must pass over it, since the ABI grows.
var unheardOf = abi.Record{Type: 63, Host: 1 << 30, Number: 1 << 30, Text: "a record from a later engine"}

// fleet plays the engine's part for a strategy. Its clock is its own, so a case always goes the same way.
type fleet struct {
	strategyCase
	hosts []*fleetHost
	// places maps the id of each step that has been reported to its place.
	places map[uint32]int
	now    time.Duration
	timers plugin.Timers
	// labels says that the strategy is told the steps' names and tags.
	labels  bool
	flights []flight
	ended   bool
	news    []byte

	// starts has a line for each answer that started something.
	starts, declined, notices []string
}

type fleetHost struct {
	name   string
	number uint32
	// step is the one that the host waits at or runs, or 0 once it is done.
	step             int
	running, entered bool
}

// flight is hosts that are reported together.
type flight struct {
	hosts []*fleetHost
	end   time.Duration
}

func newFleet(c strategyCase) *fleet {
	c.Steps = cmp.Or(c.Steps, defaultSteps)
	f := &fleet{strategyCase: c, places: map[uint32]int{}, timers: plugin.Timers{Hosts: len(c.Hosts)}}
	for i, name := range c.Hosts {
		f.hosts = append(f.hosts, &fleetHost{name: name, number: uint32(i)})
	}
	return f
}

func (f *fleet) simulate(ctx context.Context, p *plugin.Plugin, opening []byte) error {
	instance, err := p.Start(ctx, sandbox.Imports{StepOrder: f.stepOrder})
	if err != nil {
		return err
	}
	defer instance.Close()
	f.labels = p.Spec.Strategy.Steps
	f.news = unheardOf.Append(opening)
	for _, h := range f.hosts {
		f.moveOn(h, abi.OutcomeNone)
	}
	for len(f.news) > 0 {
		answer, err := instance.Call(ctx, f.news)
		if err != nil {
			return err
		}
		f.news = nil
		if err := f.obey(answer); err != nil {
			return fmt.Errorf("the strategy %w", err)
		}
		if len(f.news) == 0 {
			f.advance()
		}
	}
	if i := slices.IndexFunc(f.hosts, func(h *fleetHost) bool { return h.step != 0 }); i >= 0 {
		return fmt.Errorf("the strategy stalled: no host is running, and %s still waits at step %d", f.hosts[i].name, f.hosts[i].step)
	}
	return nil
}

func (f *fleet) stepOrder(a, b uint32) (int, error) {
	if f.places[a] == 0 || f.places[b] == 0 {
		return 0, errors.New("the strategy asked about a step that does not exist")
	}
	return f.places[a] - f.places[b], nil
}

// moveOn takes a host past its step, and reports where it is then.
func (f *fleet) moveOn(h *fleetHost, outcome abi.Outcome) {
	h.running = false
	for h.step++; slices.Contains(f.Skip[h.name], h.step); {
		h.step++
	}
	record := abi.Record{Type: abi.RecordDone, Host: h.number, Outcome: outcome}
	switch {
	case outcome == abi.OutcomeFailed || outcome == abi.OutcomeUnreachable:
		h.step = 0
	case h.step > f.Steps || f.ended:
		h.step, record.Outcome = 0, abi.OutcomeOK
	default:
		record.Type, record.Number = abi.RecordReady, stepID(h.step)
		if f.labels && f.places[record.Number] == 0 {
			f.label(h.step)
		}
		f.places[record.Number] = h.step
	}
	f.news = record.Append(f.news)
}

// label tells the strategy a step's name and tags.
func (f *fleet) label(step int) {
	name := fmt.Sprint("step ", step)
	if step <= len(f.Names) {
		name = f.Names[step-1]
	}
	f.news = abi.Record{Type: abi.RecordStep, Number: stepID(step), Text: name}.Append(f.news)
	if step <= len(f.Tags) {
		for _, tag := range f.Tags[step-1] {
			f.news = abi.Record{Type: abi.RecordTag, Number: stepID(step), Text: tag}.Append(f.news)
		}
	}
}

// advance moves the clock to the next end of a flight or a timer. Timers are dropped once all hosts are done.
func (f *fleet) advance() {
	at, set := f.timers.Next()
	if set && !slices.ContainsFunc(f.flights, func(next flight) bool { return next.end <= at }) &&
		slices.ContainsFunc(f.hosts, func(h *fleetHost) bool { return h.step != 0 }) {
		f.now = at
	} else {
		f.land()
	}
	for _, id := range f.timers.Ring(f.now) {
		f.news = abi.Record{Type: abi.RecordRing, Host: id}.Append(f.news)
	}
}

// land moves the clock to when the next flights end, and reports their hosts.
func (f *fleet) land() {
	if len(f.flights) == 0 {
		return
	}
	slices.SortStableFunc(f.flights, func(a, b flight) int { return cmp.Compare(a.end, b.end) })
	for f.now = f.flights[0].end; len(f.flights) > 0 && f.flights[0].end == f.now; f.flights = f.flights[1:] {
		for _, h := range f.flights[0].hosts {
			f.ended = f.ended || h.step == f.endPlay
			switch h.step {
			case f.Fail[h.name]:
				f.moveOn(h, abi.OutcomeFailed)
			case f.Unreachable[h.name]:
				f.moveOn(h, abi.OutcomeUnreachable)
			default:
				f.moveOn(h, abi.OutcomeOK)
			}
		}
	}
	for _, h := range f.hosts {
		if f.ended && h.step != 0 && !h.running {
			f.moveOn(h, abi.OutcomeOK)
		}
	}
}

// obey carries out an answer. Its error follows the words "the strategy".
func (f *fleet) obey(output []byte) error {
	answer, err := plugin.ReadAnswer(output, f.hosts, (*fleetHost).claim)
	if err == nil {
		err = answer.SetTimers(&f.timers, f.now, len(f.flights) > 0)
	}
	if err != nil {
		return err
	}
	f.notices = append(f.notices, answer.Notices...)
	for _, h := range answer.Declined {
		f.declined, h.step = append(f.declined, h.name), f.Steps
		f.moveOn(h, abi.OutcomeOK)
	}
	var started []string
	for _, wave := range answer.Waves {
		started = append(started, f.launch(wave))
	}
	if len(started) > 0 {
		f.starts = append(f.starts, strings.Join(started, " "))
	}
	return nil
}

func (h *fleetHost) claim() plugin.Standing[int] {
	standing := plugin.Standing[int]{Name: h.name, Step: h.step, Taken: h.running, Entered: h.entered}
	h.running, h.entered = true, true
	return standing
}

// launch starts hosts that wait at one step, and describes that as a+b:STEP.
func (f *fleet) launch(hosts []*fleetHost) string {
	length := usualStep
	var names []string
	for _, h := range hosts {
		names = append(names, h.name)
		if slices.Contains(f.Slow, h.name) {
			length = slowStep
		}
	}
	f.flights = append(f.flights, flight{hosts, f.now + length})
	return fmt.Sprintf("%s:%d", strings.Join(names, "+"), hosts[0].step)
}
