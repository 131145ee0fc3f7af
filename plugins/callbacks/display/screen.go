// Package display prints a run in the layouts of Ansible's callbacks default, minimal, oneline, yaml and debug.
package display

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/hostlines"
	"github.com/playwarden/playwarden/internal/pluginname"
	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/sdk/callback"
)

// Printer prints events in one layout. For each event, call Diff and then Event.
type Printer interface {
	Diff(e *abi.Event)
	Event(e *abi.Event)
}

// Start starts a callback that only prints, in the layout that its name stands for.
func Start(run *abi.Run) (callback.Handler, error) {
	printer := New(run.Plugin, run)
	return func(e *abi.Event) error {
		printer.Diff(e)
		printer.Event(e)
		return nil
	}, nil
}

// New returns the printer with a callback's name. An unknown name gives the default one.
func New(name string, run *abi.Run) Printer {
	options := callback.Value(run.Options)
	s := &screen{Run: run, format: newFormat(options, run.Verbosity), shown: map[string]bool{}}
	switch pluginname.Last(name) {
	case "yaml":
		s.format.yaml = true
	case "debug":
		s.format.textsApart = true
	case "minimal":
		return minimal{s}
	case "oneline":
		return oneline{s}
	}
	return newStandard(s, options)
}

// color is the parameter of a terminal's escape sequence.
type color string

const (
	plain     color = ""
	red       color = "0;31"
	green     color = "0;32"
	yellow    color = "0;33"
	blue      color = "0;34"
	cyan      color = "0;36"
	gray      color = "1;30"
	brightRed color = "1;31"
	purple    color = "1;35"
)

func colorOf(status abi.Status) color {
	switch status {
	case abi.StatusOK:
		return green
	case abi.StatusChanged:
		return yellow
	case abi.StatusUnreachable:
		return brightRed
	}
	return red
}

// screen is what the layouts share.
type screen struct {
	*abi.Run
	format format
	// shown holds the explanations of failures that the current task has had.
	shown     map[string]bool
	shownTask int
}

// paint makes text safe to print, and colours each of its lines.
func (s *screen) paint(c color, text string) string {
	text = printable.Text(text)
	if !s.Color || c == plain {
		return text
	}
	start, end := "\x1b["+string(c)+"m", "\x1b[0m"
	return start + strings.ReplaceAll(text, "\n", end+"\n"+start) + end
}

func (s *screen) line(c color, text string) string {
	return s.paint(c, strings.TrimSuffix(text, "\n")) + "\n"
}

func (s *screen) say(c color, text string) {
	callback.Print(s.paint(c, strings.TrimSuffix(text, "\n")))
	callback.Print("\n")
}

func (s *screen) banner(title string) { s.say(plain, Banner(title, s.Columns)) }

// Banner returns an empty line, and a title that stars fill to a width.
func Banner(title string, columns int) string {
	title = strings.TrimSpace(title)
	return "\n" + title + " " + strings.Repeat("*", max(columns-1-utf8.RuneCountInString(title), 3))
}

// explanation returns the lines that say where and why a task failed, unless another host has just had the same.
func (s *screen) explanation(e *abi.Event) string {
	if e.TaskID != s.shownTask {
		s.shownTask = e.TaskID
		clear(s.shown)
	}
	if e.Message == "" || s.shown[e.Message] {
		return ""
	}
	s.shown[strings.Clone(e.Message)] = true
	return s.line(red, "[ERROR]: "+e.Message)
}

var diffColors = map[byte]color{'-': red, '+': green, '@': cyan}

// Diff prints an event's diff, if it has one.
func (s *screen) Diff(e *abi.Event) {
	if e.Diff == "" {
		return
	}
	for line := range strings.Lines(e.Diff) {
		s.say(diffColors[line[0]], strings.TrimRight(line, "\r\n"))
	}
	s.say(plain, "")
}

// output prints a running command's lines, which the engine has made safe.
func output(e *abi.Event) {
	callback.Print(hostlines.Format(e.Host, e.Delegate, e.Stream == abi.Stderr, e.Message))
}

func isModule(task *abi.Task, names ...string) bool {
	return slices.Contains(names, pluginname.Short(task.Module))
}
