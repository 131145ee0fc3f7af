package main

import (
	"cmp"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

// The elements that say how a test case went.
const (
	passed  = "system-out"
	failure = "failure"
	broken  = "error"
	skipped = "skipped"
)

// suite is the callback junit, with the report on the current playbook.
type suite struct {
	options    callback.Value
	name, play string
	// started holds when each host began its current task.
	started map[string]int64

	cases  strings.Builder
	counts map[string]int
	micros int64
}

func startJUnit(run *abi.Run) (callback.Handler, error) {
	s := &suite{options: callback.Value(run.Options), name: "adhoc", started: map[string]int64{}, counts: map[string]int{}}
	return s.handle, nil
}

func (s *suite) handle(e *abi.Event) error {
	switch e.Type {
	case abi.EventPlaybookStart:
		s.name = cmp.Or(strings.TrimSuffix(path.Base(e.Path), path.Ext(e.Path)), s.name)
	case abi.EventPlayStart:
		s.play = e.Play.Name
	case abi.EventHostStart:
		s.started[strings.Clone(e.Host)] = e.Time
	case abi.EventResult:
		s.add(e)
	case abi.EventRecap:
		return s.save(e.Time)
	case abi.EventRunEnd: // A run that was cut short has no recap.
		if s.cases.Len() > 0 {
			return s.save(e.Time)
		}
	}
	return nil
}

// verdict returns the element for a result.
func (s *suite) verdict(e *abi.Event) string {
	failed := e.Status == abi.StatusFailed && (!e.Ignored || s.options.Get("fail_on_ignore").Bool()) ||
		e.Status == abi.StatusChanged && s.options.Get("fail_on_change").Bool()
	switch {
	case e.Status == abi.StatusSkipped:
		return skipped
	case e.Status == abi.StatusUnreachable && !e.Ignored:
		return broken
	case failed && strings.Contains(e.Task.Name, "EXPECTED FAILURE"), failed == strings.Contains(e.Task.Name, "TOGGLE RESULT"):
		return passed
	}
	return failure
}

func (s *suite) add(e *abi.Event) {
	took := e.Time - cmp.Or(s.started[e.Host], e.Time)
	delete(s.started, e.Host)
	verdict := s.verdict(e)
	isSetup := e.Task.Module == "ansible.builtin.setup" || e.Task.Module == "ansible.builtin.gather_facts"
	switch {
	case isQuietMeta(e), isSetup && !s.options.Get("include_setup_tasks_in_report").Bool():
		return
	case verdict != failure && verdict != broken && !strings.HasPrefix(e.Task.Name, s.options.Get("test_case_prefix").Text()):
		return
	}
	result := handedOver(e).json()
	opening, text := verdict, display.JSON(result, 4, 0)
	switch rc := result.Get("rc").Text(); verdict {
	case skipped:
		text = cmp.Or(result.Get("skip_reason").Text(), "skipped")
	case failure, broken:
		opening += attribute("message", cmp.Or(result.Get("msg").Text(), "rc="+cmp.Or(rc, "0"))) + attribute("type", verdict)
	}
	s.counts[verdict]++
	s.micros += took
	s.cases.WriteString("\t\t<testcase" + attribute("classname", s.class(e.Task.Path)) +
		attribute("name", "["+e.Host+"] "+s.play+": "+e.Task.Name) + attribute("time", inSeconds(took)) + ">\n" +
		"\t\t\t<" + opening + ">" + escapeXML(text) + "</" + verdict + ">\n\t\t</testcase>\n")
}

// class returns the name that groups a task's cases: its file and line, as the options shorten them.
func (s *suite) class(place string) string {
	if base := s.options.Get("task_relative_path").Text(); base != "" {
		if relative, err := filepath.Rel(base, place); err == nil {
			place = relative
		}
		if stand := s.options.Get("replace_out_of_tree_path"); stand != "" && strings.HasPrefix(place, "../") {
			place = stand.Text() + path.Base(place)
		}
	}
	if colon := strings.LastIndexByte(place, ':'); colon >= 0 && s.options.Get("task_class").Bool() {
		place = strings.TrimSuffix(strings.TrimSuffix(place[:colon], ".yml"), ".yaml")
	}
	return place
}

func (s *suite) save(now int64) error {
	number := func(name string, count int) string { return attribute(name, strconv.Itoa(count)) }
	totals := number("disabled", 0) + number("errors", s.counts[broken]) + number("failures", s.counts[failure]) +
		number("tests", s.counts[passed]+s.counts[failure]+s.counts[broken]+s.counts[skipped]) + attribute("time", inSeconds(s.micros))
	report := "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" + totals + ">\n\t<testsuite" + attribute("name", s.name) +
		number("skipped", s.counts[skipped]) + totals + ">\n" + s.cases.String() + "\t</testsuite>\n</testsuites>\n"
	s.cases, s.counts, s.micros = strings.Builder{}, map[string]int{}, 0
	return callback.Save(abi.Save{Option: "output_dir", Name: s.name + "-" + inSeconds(now) + ".xml", Data: []byte(report)})
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

// escapeXML also replaces the characters that XML cannot hold at all.
func escapeXML(text string) string {
	return markup.Replace(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff {
			return '\ufffd'
		}
		return r
	}, text))
}

func attribute(name, text string) string {
	return " " + name + `="` + strings.ReplaceAll(escapeXML(text), "\n", "&#10;") + `"`
}
