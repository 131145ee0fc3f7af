package events

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// progress knows how far a run has come, for the status line. An event costs it a map operation or two, and the text
// takes time only by the number of hosts that are at work. A nil progress does nothing.
type progress struct {
	mu    sync.Mutex
	began time.Time
	// tasks are those of the current batch. count is how many the run has had, and latest is the last to start.
	tasks   map[int]*taskProgress
	count   int
	latest  *taskProgress
	working map[string]work
	failed  int
}

type taskProgress struct {
	name                string
	number, done, hosts int
}

// work is what a host is at.
type work struct {
	host  string
	task  *taskProgress
	since int64
}

// showProgress starts the status line, if somebody is looking. ansible-runner reads from a terminal too, and is nobody.
func (s *Stream) showProgress() {
	o := s.options
	kind, _ := o.Config.Env("TERM")
	_, runner := o.Config.Env("AWX_ISOLATED_DATA_DIR")
	printer := s.callbacks[0].plugin
	if !config.StatusLine.Get(o.Config) || kind == "dumb" || runner || printer != nil && printer.Name() == "awx_display" {
		return
	}
	p := &progress{began: time.Now(), tasks: map[int]*taskProgress{}, working: map[string]work{}}
	if o.Terminal.ShowStatus(o.Stdout, s.console.color, func(width int) string { return p.text(width, time.Now()) }) {
		s.progress = p
	}
}

// Expect tells the status line how many hosts a task that has just started is for.
func (s *Stream) Expect(taskID, hosts int) {
	if p := s.progress; p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		if task := p.tasks[taskID]; task != nil {
			task.hosts = hosts
		}
	}
}

func (p *progress) note(e *abi.Event) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Type {
	case abi.EventPlayStart, abi.EventRecap:
		clear(p.tasks)
		clear(p.working)
		p.latest = nil
	case abi.EventTaskStart:
		if p.tasks[e.TaskID] == nil {
			p.count++
			p.tasks[e.TaskID] = &taskProgress{name: e.Task.Name, number: p.count}
		}
		p.latest = p.tasks[e.TaskID]
	case abi.EventHostStart:
		if task := p.tasks[e.TaskID]; task != nil {
			p.working[e.Host] = work{e.Host, task, e.Time}
		}
	case abi.EventResult:
		if w, ok := p.working[e.Host]; ok {
			w.task.done++
			delete(p.working, e.Host)
		}
		if (e.Status == abi.StatusFailed || e.Status == abi.StatusUnreachable) && !e.Ignored {
			p.failed++
		}
	}
}

// text describes the task of the host that has been at work longest, in about so many columns.
func (p *progress) text(width int, now time.Time) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	task, waited := p.latest, p.longestAtWork(width/3)
	if len(waited) > 0 {
		task = waited[0].task
	}
	if task == nil {
		return ""
	}
	head := fmt.Sprintf("%s | task %d: ", clock(now.Sub(p.began)), task.number)
	tail := fmt.Sprintf(" | %d/%d done", task.done, max(task.hosts, task.done))
	if p.failed > 0 {
		tail += fmt.Sprintf(" | %d failed", p.failed)
	}
	name := strings.Join(strings.Fields(task.name), " ")
	room := width - len(head) - len(tail)
	if len(waited) > 0 {
		tail += p.waitingFor(waited, room-min(terminal.Width(name), room/2), now)
	}
	room = width - len(head) - terminal.Width(tail)
	if room < 0 {
		return clock(now.Sub(p.began)) + tail
	}
	return head + terminal.Shorten(name, room) + tail
}

// longestAtWork returns at most so many hosts, and at least one if any is at work.
func (p *progress) longestAtWork(most int) []work {
	var first []work
	for _, w := range p.working {
		if len(first) > most && w.since > first[most].since {
			continue
		}
		at, _ := slices.BinarySearchFunc(first, w, func(a, b work) int {
			return cmp.Or(cmp.Compare(a.since, b.since), strings.Compare(a.host, b.host))
		})
		if at <= most {
			first = slices.Insert(first[:min(len(first), most)], at, w)
		}
	}
	return first
}

// waitingFor names the first host, and as many more as there is room for.
func (p *progress) waitingFor(waited []work, room int, now time.Time) string {
	var text string
	names := " | waiting for " + waited[0].host + " (" + clock(now.Sub(time.UnixMicro(waited[0].since))) + ")"
	for i, w := range waited {
		if i > 0 {
			names += ", " + w.host
		}
		longer := names
		if others := len(p.working) - i - 1; others > 0 {
			longer += fmt.Sprintf(" +%d", others)
		}
		if i > 0 && terminal.Width(longer) > room {
			break
		}
		text = longer
	}
	return text
}

func clock(d time.Duration) string {
	seconds := max(0, int(d.Seconds()))
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
