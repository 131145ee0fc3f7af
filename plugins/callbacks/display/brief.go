package display

import (
	"cmp"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

var statusWords = map[abi.Status]string{
	abi.StatusOK: "SUCCESS", abi.StatusChanged: "CHANGED", abi.StatusSkipped: "SKIPPED",
	abi.StatusFailed: "FAILED!", abi.StatusUnreachable: "UNREACHABLE!",
}

// ranCommand reports whether a result is best shown as a command's output.
func ranCommand(e *abi.Event) bool {
	return isModule(e.Task, "command", "shell", "raw") && e.Status != abi.StatusUnreachable && !e.Looped &&
		callback.Value(e.Result).Get("ansible_job_id") == ""
}

func commandHead(e *abi.Event) string {
	return e.Host + " | " + strings.TrimSuffix(statusWords[e.Status], "!") + " | rc=" + cmp.Or(callback.Value(e.Result).Get("rc").Text(), "-1")
}

// brief prints what minimal and oneline have in common, and reports whether a result is left to print.
func (s *screen) brief(e *abi.Event) bool {
	switch {
	case e.Type == abi.EventNotice:
		s.say(plain, e.Message)
	case e.Type == abi.EventOutput:
		output(e)
	case e.Type != abi.EventResult:
	case e.Status == abi.StatusSkipped:
		s.say(cyan, e.Host+" | SKIPPED")
	default:
		return e.Status == abi.StatusFailed || !isModule(e.Task, "meta")
	}
	return false
}

// minimal prints each result in full, and nothing else.
type minimal struct{ *screen }

func (p minimal) Event(e *abi.Event) {
	if !p.brief(e) {
		return
	}
	callback.Print(p.explanation(e))
	result := callback.Value(e.Result)
	text := e.Host + " | " + statusWords[e.Status] + " => "
	if ranCommand(e) {
		text = commandHead(e) + " >>\n" + result.Get("stdout").Text() + result.Get("stderr").Text() + result.Get("msg").Text() + "\n"
	} else {
		text += p.format.result(e, true, false)
	}
	p.say(colorOf(e.Status), text)
}

// oneline prints each result on one line.
type oneline struct{ *screen }

func (oneline) Diff(*abi.Event) {}

func (p oneline) Event(e *abi.Event) {
	if !p.brief(e) {
		return
	}
	result := callback.Value(e.Result)
	text := e.Host + " | " + statusWords[e.Status]
	switch {
	case e.Status == abi.StatusUnreachable:
		text += ": " + flat(result.Get("msg"))
	case ranCommand(e) && result.Get("rc") != "":
		text = commandHead(e) + " | (stdout) " + flat(result.Get("stdout"))
		if stderr := flat(result.Get("stderr")); stderr != "" {
			text += " (stderr) " + stderr
		}
	default:
		indent := 0
		if e.Show || p.Verbosity > 2 {
			indent = 4
		}
		text += " => " + strings.ReplaceAll(indentedJSON(p.format.trim(e, false), indent), "\n", "")
	}
	p.say(colorOf(e.Status), text)
}

func flat(v callback.Value) string {
	return strings.ReplaceAll(strings.ReplaceAll(v.Text(), "\n", `\n`), "\r", `\r`)
}
