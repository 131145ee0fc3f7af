package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// variables measures two habits of playbooks whose cost can grow with the square of their size. The peers take too
// long at these sizes, so they are compared at a tenth.
func (l *lab) variables() error {
	items, hosts := max(10, 10_000/l.shrink), max(10, 1000/l.shrink)
	smallHostvars, errSmall := l.hostvars("hostvars-small", hosts/10)
	hostvars, err := l.hostvars("hostvars", hosts)
	if err := errors.Join(errSmall, err, l.warm(l.growing(2))); err != nil {
		return err
	}
	return l.repeat([]engine{playwarden, ansibleCore}, l.fewRuns,
		l.playing(row{"growing-small", growingTitle(items / 10)}, l.growing(items/10)),
		l.playing(row{"growing", growingTitle(items)}, l.growing(items)).onlyFor(playwarden),
		l.journaled("journal-small", items/10), l.journaled("journal-large", items),
		smallHostvars, hostvars.onlyFor(playwarden))
}

func growingTitle(items int) string { return "`set_fact` with `combine`, " + counted(items, "item") }

func (l *lab) growing(items int) play {
	return play{playbook: l.workload("growing"), inventory: "localhost,", hosts: 1, recap: recap{ok: 2}, flags: []string{"-e", fmt.Sprint("count=", items)}}
}

// journaled measures growing.yml with --journal, and the file that it leaves.
func (l *lab) journaled(id string, items int) measurement {
	path := filepath.Join(l.scratch, "journal")
	p := l.growing(items)
	p.flags = append(p.flags, "--journal", path)
	return measurement{row{id, growingTitle(items) + ", `--journal`"}, func(e engine) (sample, error) {
		defer os.Remove(path)
		s, err := l.play(e, p)
		if err != nil {
			return s, err
		}
		journal, err := os.Stat(path)
		if err != nil {
			return s, err
		}
		s.JournalMB = float64(journal.Size()) / (1 << 20)
		return s, nil
	}}.onlyFor(playwarden)
}

func (l *lab) hostvars(id string, hosts int) (measurement, error) {
	inventory, err := l.write(id+".ini", func(w io.Writer) {
		for i := range hosts {
			fmt.Fprintf(w, "h%d ansible_host=%s\n", i, address(i))
		}
	})
	p := play{playbook: l.workload("hostvars"), inventory: inventory, hosts: hosts, recap: recap{ok: 1}}
	return l.playing(row{id, "A loop over `hostvars` for each of " + counted(hosts, "host")}, p), err
}
