package main

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

func startTimer(run *abi.Run) (callback.Handler, error) {
	var began int64
	return func(e *abi.Event) error {
		began = cmp.Or(began, e.Time)
		if e.Type != abi.EventRecap {
			return nil
		}
		const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
		took := int((e.Time - began) / 1e6)
		callback.Print(display.Banner("PLAYBOOK RECAP", run.Columns) + "\nPlaybook run took " + strconv.Itoa(took/day) + " days, " +
			strconv.Itoa(took%day/hour) + " hours, " + strconv.Itoa(took%hour/minute) + " minutes, " + strconv.Itoa(took%minute) + " seconds\n\n")
		return nil
	}, nil
}

// timedTask is a task, with the time from each of its starts to the next start of any task.
type timedTask struct {
	name, path string
	micros     int64
}

// profile is the callback profile_tasks.
type profile struct {
	*abi.Run
	order       string
	limit       int
	summaryOnly bool

	tasks   []*timedTask
	byID    map[int]*timedTask
	current *timedTask
	// began is when the run started, and last when the current task did.
	began, last int64
}

func startProfile(run *abi.Run) (callback.Handler, error) {
	options := callback.Value(run.Options)
	p := &profile{
		Run: run, order: options.Get("sort_order").Text(), limit: math.MaxInt, summaryOnly: options.Get("summary_only").Bool(),
		byID: map[int]*timedTask{},
	}
	if limit := options.Get("output_limit").Text(); limit != "all" {
		var err error
		if p.limit, err = strconv.Atoi(limit); err != nil || p.limit < 0 {
			return nil, errors.New("its output_limit must be a number or all, not " + limit)
		}
	}
	return p.handle, nil
}

func (p *profile) handle(e *abi.Event) error {
	p.began, p.last = cmp.Or(p.began, e.Time), cmp.Or(p.last, e.Time)
	if e.Type != abi.EventTaskStart && e.Type != abi.EventRecap {
		return nil
	}
	now := time.UnixMicro(e.Time).In(time.FixedZone("", p.Zone)).Format("Monday 02 January 2006  15:04:05 -0700")
	stamp := p.fill(now+" ("+clock(e.Time-p.last)+")       "+clock(e.Time-p.began)+" ", "*", 0) + " \n"
	if p.current != nil {
		p.current.micros += e.Time - p.last
	}
	p.current, p.last = nil, e.Time
	if e.Type == abi.EventRecap {
		callback.Print(display.Banner("TASKS RECAP", p.Columns) + "\n" + stamp + p.fill("", "=", 0) + " \n")
		p.summary()
		return nil
	}
	p.current = p.byID[e.TaskID]
	if p.current == nil {
		p.current = &timedTask{name: strings.Clone(e.Task.Name), path: strings.Clone(e.Task.Path)}
		p.tasks, p.byID[e.TaskID] = append(p.tasks, p.current), p.current
	}
	if !p.summaryOnly {
		callback.Print(stamp)
	}
	return nil
}

func (p *profile) summary() {
	const timeWidth = 9
	tasks := slices.Clone(p.tasks)
	direction := map[string]int{"ascending": 1, "descending": -1}[p.order]
	slices.SortStableFunc(tasks, func(a, b *timedTask) int { return direction * cmp.Compare(a.micros, b.micros) })
	for _, task := range tasks[:min(p.limit, len(tasks))] {
		took := " " + strconv.FormatFloat(float64(task.micros)/1e6, 'f', 2, 64) + "s"
		callback.Print(p.fill(task.name+" ", "-", max(len(took), timeWidth)) + strings.Repeat("-", max(timeWidth-len(took), 0)) + took + "\n")
		if p.Verbosity > 1 {
			callback.Print(p.fill(task.path+" ", "-", 0) + "\n")
		}
	}
}

// fill pads text to the width of the terminal, less some room.
func (p *profile) fill(text, filler string, room int) string {
	return text + strings.Repeat(filler, max(p.Columns-1-room-utf8.RuneCountInString(text), 0))
}

// clock returns a duration as H:MM:SS.mmm.
func clock(micros int64) string {
	return strconv.FormatInt(micros/int64(time.Hour/time.Microsecond), 10) + time.UnixMicro(micros).UTC().Format(":04:05.000")
}
