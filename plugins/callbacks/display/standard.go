package display

import (
	"path"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

// standard is the layout of the callback named default.
type standard struct {
	*screen
	showOK, showSkipped, showStarts, showStats bool
	failedToStderr, pathOnFailure, markCheck   bool

	lockstep bool
	// headed is the task whose banner was printed last.
	headed int
}

func newStandard(s *screen, options callback.Value) *standard {
	return &standard{
		screen:         s,
		showOK:         options.Get("display_ok_hosts").Bool(),
		showSkipped:    options.Get("display_skipped_hosts").Bool(),
		showStarts:     options.Get("show_per_host_start").Bool(),
		showStats:      options.Get("show_custom_stats").Bool(),
		failedToStderr: options.Get("display_failed_stderr").Bool(),
		pathOnFailure:  options.Get("show_task_path_on_failure").Bool(),
		markCheck:      options.Get("check_mode_markers").Bool(),
	}
}

func (p *standard) Diff(e *abi.Event) {
	if e.Diff != "" {
		p.head(e)
		p.screen.Diff(e)
	}
}

func (p *standard) Event(e *abi.Event) {
	switch e.Type {
	case abi.EventPlaybookStart:
		if p.Verbosity > 1 {
			p.banner("PLAYBOOK: " + path.Base(e.Path))
		}
		p.dryRun()
	case abi.EventPlayStart:
		p.playStart(e.Play)
	case abi.EventNoHostsMatched:
		p.say(cyan, "skipping: no hosts matched")
	case abi.EventNoHostsLeft:
		p.banner("NO MORE HOSTS LEFT")
	case abi.EventTaskStart:
		// Otherwise the banner waits for the first line that belongs under it.
		if p.lockstep && p.showOK && p.showSkipped {
			p.headed = 0
			p.head(e)
		}
	case abi.EventHostStart:
		if p.showStarts {
			p.say(green, " [started TASK: "+e.Task.Name+" on "+e.Host+"]")
		}
	case abi.EventOutput:
		p.head(e)
		output(e)
	case abi.EventItem, abi.EventResult:
		p.outcome(e)
	case abi.EventRetry:
		p.retry(e)
	case abi.EventAsyncPoll, abi.EventAsyncEnd:
		p.async(e)
	case abi.EventInclude:
		p.head(e)
		p.say(cyan, "included: "+e.Path+" for "+strings.Join(e.Hosts, ", ")+item(" => ", e))
	case abi.EventNotify:
		if p.Verbosity > 1 && e.Label != nil {
			p.say(blue, "NOTIFIED HANDLER "+*e.Label+" for "+e.Host)
		}
	case abi.EventNotice:
		p.say(plain, e.Message)
	case abi.EventRecap:
		p.recap(e.Recap)
		p.dryRun()
	}
}

func (p *standard) dryRun() {
	if p.Check && p.markCheck {
		p.banner("DRY RUN")
	}
}

func (p *standard) title(kind, name string, check bool) string {
	name = strings.TrimSpace(name)
	if name != "" {
		kind += " [" + name + "]"
	}
	if check && p.markCheck {
		kind += " [CHECK MODE]"
	}
	return kind
}

func (p *standard) playStart(play *abi.Play) {
	p.lockstep, p.headed = play.Lockstep, 0
	p.banner(p.title("PLAY", play.Name, play.Check))
}

// head prints the banner of an event's task, unless that was the last one.
func (p *standard) head(e *abi.Event) {
	if p.headed == e.TaskID || e.Task == nil {
		return
	}
	p.headed = e.TaskID
	kind := "TASK"
	if e.Task.Handler {
		kind = "RUNNING HANDLER"
	}
	p.banner(p.title(kind, e.Task.Name, e.Task.Check))
	if p.Verbosity > 1 {
		p.taskPath(e.Task, gray)
	}
}

func (p *standard) taskPath(task *abi.Task, c color) {
	if task.Path != "" {
		p.say(c, "task path: "+task.Path)
	}
}

func host(e *abi.Event) string {
	if e.Delegate != "" && e.Delegate != e.Host {
		return "[" + e.Host + " -> " + e.Delegate + "]"
	}
	return "[" + e.Host + "]"
}

func item(lead string, e *abi.Event) string {
	if e.Label == nil {
		return ""
	}
	return lead + "(item=" + *e.Label + ")"
}

func (p *standard) outcome(e *abi.Event) {
	switch e.Status {
	case abi.StatusFailed, abi.StatusUnreachable:
		p.failure(e)
	case abi.StatusSkipped:
		if p.showSkipped {
			p.head(e)
			text := "skipping: [" + e.Host + "]"
			if e.Type == abi.EventItem {
				text += item(" => ", e) + " "
			}
			p.say(cyan, text+p.details(e))
		}
	default:
		silent := e.Looped || isModule(e.Task, "meta", "include_tasks", "include_role")
		if !silent && (p.showOK || e.Status == abi.StatusChanged) {
			p.head(e)
			p.say(colorOf(e.Status), string(e.Status)+": "+host(e)+item(" => ", e)+p.details(e))
		}
	}
}

// details returns the result of a task that did not fail, if it is to be shown. Gathered facts never are.
func (p *standard) details(e *abi.Event) string {
	if !e.Show && p.Verbosity == 0 || e.Status == abi.StatusOK && isModule(e.Task, "setup", "gather_facts") {
		return ""
	}
	return " => " + p.format.result(e, false, e.Looped)
}

func (p *standard) failure(e *abi.Event) {
	p.head(e)
	var line string
	switch {
	case e.Type == abi.EventItem:
		line = p.line(red, "failed: "+host(e)+item(" ", e)+" => "+p.format.result(e, false, false))
	case e.Status == abi.StatusUnreachable:
		line = p.line(brightRed, "fatal: "+host(e)+": UNREACHABLE! => "+p.format.result(e, false, false))
	case !e.Looped:
		if p.pathOnFailure && p.Verbosity < 2 {
			p.taskPath(e.Task, red)
		}
		line = p.line(red, "fatal: "+host(e)+": FAILED! => "+p.format.result(e, false, false))
	}
	switch {
	case line == "":
	case p.failedToStderr:
		callback.PrintErr(p.explanation(e) + line)
	default:
		callback.Print(p.explanation(e) + line)
	}
	if e.Ignored && e.Type == abi.EventResult {
		p.say(cyan, "...ignoring")
	}
}

func (p *standard) retry(e *abi.Event) {
	text := "FAILED - RETRYING: " + host(e) + ": " + e.Task.Name + " (" + strconv.Itoa(e.Left) + " retries left)."
	if p.Verbosity > 2 {
		text += "Result was: " + p.format.result(e, false, false)
	}
	p.say(gray, text)
}

func (p *standard) async(e *abi.Event) {
	result := callback.Value(e.Result)
	job := " on " + e.Host + ": jid=" + result.Get("ansible_job_id").Text()
	switch {
	case e.Type == abi.EventAsyncPoll:
		p.say(gray, "ASYNC POLL"+job+" started="+python(result.Get("started"))+" finished="+python(result.Get("finished")))
	case e.Status == abi.StatusFailed || e.Status == abi.StatusUnreachable:
		p.say(gray, "ASYNC FAILED"+job)
	default:
		p.say(gray, "ASYNC OK"+job)
	}
}
