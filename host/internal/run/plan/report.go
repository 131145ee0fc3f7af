package plan

import (
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// Report is a plan as people and programs see it. It holds no secret and no control character but a diff's line ends
// and tabs. docs/plan.md describes its JSON.
type Report struct {
	Version int    `json:"version"`
	Summary string `json:"summary"`
	// Changes says that some change is predicted.
	Changes bool     `json:"changes"`
	Hosts   []string `json:"hosts"`
	Files   []File   `json:"files"`

	Packages     []Step `json:"packages"`
	Services     []Step `json:"services"`
	Accounts     []Step `json:"accounts"`
	Other        []Step `json:"other"`
	Handlers     []Step `json:"handlers"`
	Ran          []Step `json:"ran"`
	NotPredicted []Step `json:"not_predicted"`
	Failures     []Step `json:"failures"`
}

// Step is a task, with the hosts for which the plan says the same of it.
type Step struct {
	Task string `json:"task"`
	// Place is FILE:LINE.
	Place  string   `json:"place"`
	Detail string   `json:"detail,omitempty"`
	Hosts  []string `json:"hosts"`
	// Files has the paths that a step which is not predicted has written in the plan.
	Files []string `json:"files,omitempty"`
}

// section is a list of a report, with its words.
type section struct {
	steps *[]Step
	title string
	// one and many count its steps in the summary. change says that they are changes.
	one, many string
	change    bool
}

func (r *Report) section(l list) section {
	return map[list]section{
		packages:     {&r.Packages, "Packages", "package task", "package tasks", true},
		services:     {&r.Services, "Services", "service", "services", true},
		accounts:     {&r.Accounts, "Users and groups", "account", "accounts", true},
		other:        {&r.Other, "Other changes", "other change", "other changes", true},
		handlers:     {&r.Handlers, "Handlers", "handler", "handlers", true},
		ran:          {&r.Ran, "Commands that the plan ran", "command run", "commands run", false},
		notPredicted: {&r.NotPredicted, "Not predicted", "step not predicted", "steps not predicted", false},
		failures:     {&r.Failures, "Failures", "failure", "failures", false},
	}[l]
}

// line returns text as one line that may be shown.
func (p *Planner) line(text string) string {
	return strings.ReplaceAll(p.options.Secrets.Shown(rawtext.Unescape(text)), "\n", `\n`)
}

// hostNames leaves the names unredacted, as events do: a mask there would show what the secret is.
func hostNames[V any](set map[string]V) []string {
	names := sorted(set)
	for i, name := range names {
		names[i] = printable.Text(name)
	}
	return names
}

func (p *Planner) report() *Report {
	r := &Report{Version: 1, Hosts: hostNames(p.hosts), Files: p.files()}
	for l := packages; l <= failures; l++ {
		*r.section(l).steps = []Step{}
	}
	r.Changes = len(r.Files) > 0
	for _, entry := range p.lists.inOrder() {
		place := printable.Text(strings.TrimPrefix(entry.place, p.options.Dir+"/"))
		step := Step{Task: p.line(entry.task), Place: place, Detail: p.line(entry.detail), Hosts: hostNames(entry.hosts)}
		for _, file := range sorted(entry.files) {
			step.Files = append(step.Files, p.line(file))
		}
		s := r.section(entry.list)
		*s.steps = append(*s.steps, step)
		r.Changes = r.Changes || s.change && !entry.uncertain
	}
	r.Summary = r.summary()
	return r
}

func counted(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

// summary counts a file or a task once, however many hosts have it.
func (r *Report) summary() string {
	var parts []string
	if !r.Changes {
		parts = append(parts, "no changes")
	}
	for _, action := range []string{Create, Change, Remove} {
		paths := map[string]bool{}
		for _, file := range r.Files {
			if file.Action == action {
				paths[file.Path] = true
			}
		}
		if len(paths) > 0 {
			parts = append(parts, counted(len(paths), "file", "files")+" to "+action)
		}
	}
	for l := packages; l <= failures; l++ {
		s, distinct := r.section(l), map[[2]string]bool{}
		for _, step := range *s.steps {
			key := [2]string{step.Place, step.Task}
			if l == services || l == accounts {
				key[1] = step.Detail
			}
			distinct[key] = true
		}
		if len(distinct) > 0 {
			parts = append(parts, counted(len(distinct), s.one, s.many))
		}
	}
	return "Plan for " + counted(len(r.Hosts), "host", "hosts") + ": " + strings.Join(parts, ", ") + "."
}
