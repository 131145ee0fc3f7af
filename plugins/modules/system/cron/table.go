package cron

import (
	"fmt"
	"slices"
	"strings"
)

// label starts the comment that names a job. It is Ansible's, so that both engines find each other's jobs.
const label = "#Ansible: "

// A table holds the lines of a crontab.
type table []string

func parseTable(text string) table {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func (t table) String() string {
	if text := strings.TrimRight(strings.Join(t, "\n"), "\r\n"); text != "" {
		return text + "\n"
	}
	return ""
}

func (t table) jobs() (names []string) {
	for _, line := range t {
		if name, found := strings.CutPrefix(line, label); found {
			names = append(names, name)
		}
	}
	return names
}

func (t table) variables() (names []string) {
	for _, line := range t {
		word, _, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ")
		if strings.LastIndex(word, "=") > 0 {
			name, _, _ := strings.Cut(word, "=")
			names = append(names, name)
		}
	}
	return names
}

// replaceJob puts lines in the place of each job with this name, and reports whether there was one.
func (t table) replaceJob(name string, lines ...string) (edited table, found bool) {
	for i := 0; i < len(t); i++ {
		if t[i] != label+name {
			edited = append(edited, t[i])
			continue
		}
		edited, found = append(edited, lines...), true
		switch {
		case len(lines) > 0 && slices.Equal(t[i:min(i+len(lines), len(t))], lines):
			i += len(lines) - 1
		case i+1 < len(t) && !strings.HasPrefix(t[i+1], label):
			i++
		}
	}
	return edited, found
}

// withJob adopts a job that is there without a name, rather than have it run twice.
func (t table) withJob(name, job string) table {
	lines := strings.Split(label+name+"\n"+job, "\n")
	if edited, found := t.replaceJob(name, lines...); found {
		return edited
	}
	for i, line := range t {
		switch {
		case line != job:
		case i == 0 || !strings.HasPrefix(t[i-1], label):
			return slices.Concat(t[:i], lines, t[i+1:])
		case t[i-1] == label:
			return slices.Concat(t[:i-1], lines, t[i+1:])
		}
	}
	return slices.Concat(t, lines)
}

func sets(name string) func(line string) bool {
	return func(line string) bool { return strings.HasPrefix(line, name+"=") }
}

// withVariable puts a new variable first, unless it is to go before or after another.
func (t table) withVariable(name, value, before, after string) (table, error) {
	setting, edited := name+`="`+value+`"`, slices.Clone(t)
	for i, line := range t {
		if sets(name)(line) {
			edited[i] = setting
		}
	}
	if slices.ContainsFunc(t, sets(name)) {
		return edited, nil
	}
	place := 0
	if other := before + after; other != "" {
		if place = slices.IndexFunc(t, sets(other)); place < 0 {
			return nil, fmt.Errorf("the crontab has no variable %s to put %s beside", other, name)
		}
	}
	if after != "" {
		place++
	}
	return slices.Insert(edited, place, setting), nil
}
