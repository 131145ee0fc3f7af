package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// oneTask returns a play of one task on the fleet's first host.
func (l *lab) oneTask(task string, want recap) (p play, err error) {
	p = play{hosts: 1, recap: want}
	if p.inventory, err = l.fleetInventory("one", 1); err != nil {
		return p, err
	}
	p.playbook, err = l.write(fmt.Sprintf("task-%x.yml", crc32.ChecksumIEEE([]byte(task))), func(w io.Writer) {
		fmt.Fprintf(w, "- hosts: all\n  gather_facts: false\n  tasks:\n    - %s\n", task)
	})
	return p, err
}

// moving measures a task, or scp with the given arguments, that must make the file or folder to equal to from.
func (l *lab) moving(r row, task play, from, to string, scp ...string) measurement {
	return measurement{r, func(e engine) (s sample, err error) {
		if err := os.RemoveAll(to); err != nil {
			return s, err
		}
		_ = exec.Command("sync").Run() // So that no run pays for the writes of the one before.
		if e == openSSH {
			s, err = timed(l.openSSH("scp", scp...))
		} else {
			s, err = l.play(e, task)
		}
		if err == nil {
			if said, err := exec.Command("diff", "-rq", from, to).CombinedOutput(); err != nil {
				return s, fmt.Errorf("%s's copy is wrong: %w: %.500s", e.title(), err, said)
			}
		}
		return s, err
	}}
}

// warmFiles readies the file modules and the agent.
func (l *lab) warmFiles() error {
	p, err := l.oneTask(`stat: {path: /}`, recap{ok: 1})
	if err != nil {
		return err
	}
	return l.warm(p)
}

func (l *lab) transfer() error {
	source, err := l.write("big", func(w io.Writer) { _, _ = io.CopyN(w, rand.Reader, int64(l.megabytes)<<20) }) // Flush reports it.
	remote, fetched := filepath.Join(l.fleet, "root", "big"), filepath.Join(l.scratch, "fetched")
	defer func() {
		for _, path := range []string{source, remote, fetched} {
			os.Remove(path)
		}
	}()
	up, errUp := l.oneTask(fmt.Sprintf("copy: {src: %q, dest: %q}", source, remote), recap{ok: 1, changed: 1})
	down, errDown := l.oneTask(fmt.Sprintf("fetch: {src: %q, dest: %q, flat: true}", remote, fetched), recap{ok: 1, changed: 1})
	if err := errors.Join(err, errUp, errDown, l.warmFiles()); err != nil {
		return err
	}
	size := thousands(l.megabytes) + " MB"
	return l.repeat([]engine{playwarden, openSSH}, l.fewRuns,
		l.moving(row{"copy", "`copy`, " + size}, up, source, remote, source, address(1)+":"+remote),
		l.moving(row{"fetch", "`fetch`, " + size}, down, source, fetched, address(1)+":"+remote, fetched))
}

func (l *lab) tree() error {
	for i := range l.files {
		content := func(w io.Writer) { fmt.Fprint(w, strings.Repeat(fmt.Sprintln("line of file", i), 20)) }
		if _, err := l.write(fmt.Sprintf("tree/%d/%d.txt", i/100, i), content); err != nil {
			return err
		}
	}
	source, remote := filepath.Join(l.scratch, "tree"), filepath.Join(l.fleet, "root", "tree")
	task := fmt.Sprintf("copy: {src: %q, dest: %q}", source+"/", remote)
	first, err := l.oneTask(task, recap{ok: 1, changed: 1})
	if err := errors.Join(err, l.warmFiles()); err != nil {
		return err
	}
	again := first
	again.recap.changed = 0
	title := "`copy`, " + counted(l.files, "small file")
	moving := l.moving(row{"tree-first", title}, first, source, remote, "-r", source, address(1)+":"+remote)
	if err := l.repeat(alone, l.fewRuns, moving, l.playing(row{"tree", title + ", nothing to change"}, again)); err != nil {
		return err
	}
	return l.repeat([]engine{openSSH}, func(engine) int { return 1 }, moving)
}

// inventoryFormats write a group's heading, a host with three variables, and the group's own variable.
var inventoryFormats = []struct{ name, extension, group, host, variables string }{
	{"INI", "ini", "[g%d]\n", "h%d ansible_host=10.%d.%d.%d rack=r%d weight=%d\n", "[g%[1]d:vars]\nzone=z%[1]d\n"},
	{"YAML", "yml", "g%d:\n  hosts:\n", "    h%d:\n      ansible_host: 10.%d.%d.%d\n      rack: r%d\n      weight: %d\n", "  vars:\n    zone: z%d\n"},
}

// inventory times a whole run, whose one task checks the last host of a big inventory.
func (l *lab) inventory() error {
	const groups = 100
	each := max(1, 1000/l.shrink)
	hosts := groups * each
	playbook, err := l.write("last-host.yml", func(w io.Writer) {
		fmt.Fprintf(w, "- hosts: h%[1]d\n  gather_facts: false\n  tasks:\n    - assert: {that: [groups.all | length == %[1]d, weight == %[1]d, zone == 'z%d']}\n", hosts, groups-1)
	})
	if err != nil {
		return err
	}
	for _, format := range inventoryFormats {
		p := play{playbook: playbook, hosts: 1, recap: recap{ok: 1}}
		p.inventory, err = l.write("big."+format.extension, func(w io.Writer) {
			for group := range groups {
				fmt.Fprintf(w, format.group, group)
				for i := group*each + 1; i <= (group+1)*each; i++ {
					fmt.Fprintf(w, format.host, i, i>>16, i>>8&255, i&255, i/40, i)
				}
				fmt.Fprintf(w, format.variables, group)
			}
		})
		if err := errors.Join(err, l.warm(p)); err != nil {
			return err
		}
		r := row{"inventory-" + format.extension, fmt.Sprintf("%s inventory, %s", format.name, counted(hosts, "host"))}
		if err := l.repeat(alone, l.fewRuns, l.playing(r, p)); err != nil {
			return err
		}
	}
	return nil
}
