package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// onTarget runs shell commands in the folder that the fleet's hosts work in, and gives what they make to its user.
func (l *lab) onTarget(format string, args ...any) error {
	command := exec.Command("sh", "-ec", fmt.Sprintf(format, args...)+"; chown -R bench: .")
	command.Dir, command.Stderr = filepath.Join(l.fleet, "root"), os.Stderr
	return command.Run()
}

// blockList is a command that prints so many bytes of numbered lines.
func blockList(bytes int) string {
	return fmt.Sprintf("seq -f '0.0.0.0 host-%%09.0f.example.org # denied' %d", bytes/44)
}

// bulkRow is one task, in which ROOT stands for the hosts' folder, and the commands that set it up for each run.
type bulkRow struct {
	row
	task, before string
	changes      int
}

// measureBulk runs each row on so many hosts, after a run that is not timed.
func (l *lab) measureBulk(hosts int, among []engine, rows ...bulkRow) error {
	inventory, err := l.fleetInventory("bulk", hosts)
	if err != nil {
		return err
	}
	for _, r := range rows {
		p := play{inventory: inventory, hosts: hosts, recap: recap{ok: 1, changed: r.changes}, flags: []string{"-f", fmt.Sprint(max(hosts, 20))}}
		p.playbook, err = l.write(r.ID+".yml", func(w io.Writer) {
			task := strings.ReplaceAll(r.task, "ROOT", "{{ bench_root }}")
			fmt.Fprintf(w, "- hosts: all\n  gather_facts: false\n  tasks:\n    - %s\n      register: kept\n", task)
		})
		prepare := func() error { return errors.Join(l.wipe("root"), l.onTarget("%s", r.before)) }
		if err := errors.Join(err, prepare(), l.warm(p)); err != nil {
			return err
		}
		if err := l.repeat(among, l.fewRuns, l.playing(r.row, p).after(prepare)); err != nil {
			return err
		}
	}
	return l.wipe("root")
}

// largeFiles measures the modules that search, join, edit and walk, on more data than fits the sandbox.
func (l *lab) largeFiles() error {
	size, files := 100_000_000/l.shrink, 390_000/l.shrink
	amount := thousands(size/1_000_000) + " MB"
	list := blockList(size) + " >list"
	return l.measureBulk(1, withPeers,
		bulkRow{row{"find", "`find` with `contains`, " + amount + " of logs"},
			`find: {paths: "ROOT", contains: ".*host-000001234"}`, blockList(size) + " | split -l 10000", 0},
		bulkRow{row{"assemble", "`assemble`, " + amount},
			`assemble: {src: "ROOT/parts", dest: "ROOT/whole"}`, "mkdir parts; " + blockList(size) + " | split -b 10000000 - parts/", 1},
		bulkRow{row{"lineinfile", "`lineinfile`, " + amount},
			`lineinfile: {path: "ROOT/list", regexp: '^\S+ host-000001234\.', line: gone}`, list, 1},
		bulkRow{row{"replace", "`replace`, " + amount},
			`replace: {path: "ROOT/list", regexp: '^\s*\S+ host-0000012(\d+)', replace: '\1'}`, list, 1},
		bulkRow{row{"replace-all", "`replace` in every line, " + amount},
			`replace: {path: "ROOT/list", regexp: denied, replace: allowed}`, list, 1},
		bulkRow{row{"recurse", "`file` with `recurse`, " + counted(files, "file")},
			`file: {path: "ROOT/tree", recurse: true, mode: "u=rwX,g=rX,o="}`,
			fmt.Sprintf("for d in $(seq %d); do mkdir -p tree/$d; (cd tree/$d; seq 1000 | xargs touch); done", max(files/1000, 1)), 1},
	)
}

// memory measures what the controller needs for data that passes through it.
func (l *lab) memory() error {
	const hosts = 40
	each := fmt.Sprintf("%s >h1; for i in $(seq 2 %d); do cp h1 h$i; done", blockList(2_000_000), hosts)
	on := func(id, module, args string, changes int) bulkRow {
		task := module + ": " + strings.ReplaceAll(args, "FILE", "ROOT/{{ inventory_hostname }}")
		return bulkRow{row{id, "`" + module + "`, " + counted(hosts, "host") + " with 2 MB each"}, task, each, changes}
	}
	err := l.measureBulk(hosts, []engine{playwarden, mitogen},
		on("memory-lineinfile", "lineinfile", `{path: "FILE", regexp: ^nope, line: x}`, 1),
		on("memory-replace", "replace", `{path: "FILE", regexp: denied, replace: allowed}`, 1),
		on("memory-slurp", "slurp", `{src: "FILE"}`, 0),
		on("memory-cat", "command", `{argv: [cat, "FILE"]}`, 1))
	if err != nil {
		return err
	}
	return l.measureBulk(1, []engine{playwarden, mitogen},
		bulkRow{row{"memory-output", "`command`, 20 MB of output"}, `command: {argv: [cat, "ROOT/list"]}`, blockList(20_000_000) + " >list", 1})
}
