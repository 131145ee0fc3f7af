package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// listing prints what playbooks would run, in ansible-playbook's format.
type listing struct {
	run                *engine.Run
	out                io.Writer
	hosts, tasks, tags bool
}

func (l listing) print(reporter *engine.Reporter) error {
	out, shown := &strings.Builder{}, l.out
	l.out = out
	for _, book := range l.run.Playbooks {
		fmt.Fprintf(out, "\nplaybook: %s\n", book.Path)
		for i, play := range book.Plays {
			if !l.hosts && !l.tasks && !l.tags {
				break
			}
			if err := l.play(i+1, play); err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(shown, reporter.Shown(out.String()))
	return err
}

func (l listing) play(number int, play *playbook.Play) error {
	t := l.run.PlayTemplar(play)
	patterns, err := selection.Patterns(play, t)
	if err != nil {
		return err
	}
	tags, err := play.TagNames(func() *templar.Templar { return t })
	if err != nil {
		return err
	}
	pattern := strings.Join(patterns, ",")
	var name any = pattern
	if s := play.Setting("name"); s != nil {
		if name, err = t.Resolve(s.Raw); err != nil {
			name = s.Raw
		}
	}
	fmt.Fprintf(l.out, "\n  play #%d (%s): %s\tTAGS: [%s]\n", number, pattern, value.Str(name), strings.Join(tags, ","))
	if l.hosts {
		hosts, _, err := l.run.Selector.Play(play, t)
		if err != nil {
			return err
		}
		fmt.Fprintf(l.out, "    pattern: %s\n    hosts (%d):\n", value.Repr(value.ListOf(patterns)), len(hosts))
		for _, host := range hosts {
			fmt.Fprintf(l.out, "      %s\n", host.Name)
		}
	}
	if l.tasks || l.tags {
		return l.playTasks(play)
	}
	return nil
}

func (l listing) playTasks(play *playbook.Play) error {
	if l.tasks {
		fmt.Fprintln(l.out, "    tasks:")
	}
	var all []string
	for task := range play.Body.Tasks(true) {
		tags, err := task.TagNames(func() *templar.Templar { return l.run.TaskTemplar(play, task) })
		if err != nil {
			return err
		}
		if task.Kind == playbook.Gather || task.Kind == playbook.Flush || !l.run.Tags.Selects(tags) {
			continue
		}
		all = append(all, tags...)
		title := task.Action
		if task.Name != nil && task.Name != "" {
			title = task.Title(value.Str(task.Name))
		}
		if l.tasks {
			fmt.Fprintf(l.out, "      %s\tTAGS: [%s]\n", title, strings.Join(tags, ", "))
		}
	}
	if slices.Sort(all); l.tags {
		fmt.Fprintf(l.out, "      TASK TAGS: [%s]\n", strings.Join(slices.Compact(all), ", "))
	}
	return nil
}
