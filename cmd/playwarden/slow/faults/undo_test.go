//go:build slow && linux

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testtree"
	"github.com/playwarden/playwarden/internal/testing/testundo"
)

func TestUndoOfRandomTreesOverSSH(t *testing.T) {
	for round := range uint64(3 * *rounds) {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			l := newLab(t)
			l.addHost("a")
			o := testtree.Options{Seed: *seed*1000 + round, Tasks: 30, Owners: []int{0, 4242, 4243}}
			testundo.Check(t, l.dir, o, "-i", "hosts", "--become")
		})
	}
}

// undo undoes the log "log", and returns what that printed.
func (l *lab) undo() string {
	l.Helper()
	cmd := exec.Command(must(os.Executable()), "undo", "log", "--yes")
	cmd.Args[0], cmd.Dir, cmd.Env = command, l.dir, append(os.Environ(), "HOME="+l.dir)
	output, err := cmd.CombinedOutput()
	if err != nil {
		l.Fatalf("undo: %v\n%s", err, output)
	}
	return string(output)
}

// describe lists all that a restore must bring back under the folder "tree".
func (l *lab) describe() string {
	return l.shell(`find tree -printf '%%p %%y %%m %%U:%%G %%T@ %%n %%l\n' | sort; find tree -type f -exec cksum {} + | sort
		find tree -type c -exec stat -c '%%t:%%T' {} +
		python3 -c 'import os, pathlib
for p in sorted(pathlib.Path("tree").rglob("*")):
    print(ascii(p), [(k, os.getxattr(p, k, follow_symlinks=False)) for k in sorted(os.listxattr(p, follow_symlinks=False))])'`)
}

func (l *lab) wantUndone(want string) {
	l.Helper()
	if l.describe() == want {
		l.Fatal("the run changed nothing")
	}
	output := l.undo()
	if got := l.describe(); got != want || strings.Contains(output, "Cannot be taken back") {
		l.Errorf("the tree is\n%s\nand was\n%s\n%s", got, want, output)
	}
}

func TestUndoRestoresWhatOnlyRootCanMake(t *testing.T) {
	l := newLab(t)
	l.addHost("a")
	l.shell(`mkdir -p tree/gone/sub tree/app tree/volume src/link; cd tree
		echo old >conf; echo old >volume/file; ln -s ../volume app/link; cp /bin/true tool; chmod 4755 tool
		mkfifo gone/pipe; mknod gone/null c 1 3; head -c 5000000 /dev/urandom >"gone/$(printf 'caf\351')"; chown 12:34 gone/sub; chmod 2750 gone/sub
		python3 -c 'import os
os.setxattr("conf", "trusted.a", b"1"); os.setxattr("gone/sub", "trusted.b", b"")
os.setxattr("tool", "security.capability", bytes.fromhex("0100000200200000" + "00" * 12))'
		cd ..; echo new >src/link/file; tar -C src -czf a.tgz link`)
	want := l.describe()
	tasks := `[lineinfile: path=T/conf line=new backup=true, file: path=T/tool owner=5, file: path=T/gone state=absent,
		unarchive: src=a.tgz dest=T/app owner=7, tempfile: path=T/app state=directory]`
	l.play(strings.ReplaceAll(tasks, "T/", l.dir+"/tree/"), "--become", "--undo-log", "log").wantExit(0)
	l.wantUndone(want)
}

// Each step is undone as the user who made it, who may have closed the way behind them.
func TestUndoAsSeveralUsers(t *testing.T) {
	l := newLab(t)
	login, other := l.addHost("a"), l.addUser()
	l.shell(`mkdir -p tree/own/closed/deep tree/theirs src/fixed; echo old | tee tree/own/closed/deep/file tree/theirs/file src/fixed/file
		chown -R %d:%[1]d tree/own; chown -R %d:%[2]d tree/theirs; chmod 555 src/fixed; tar -C src -cf a.tar fixed`, login.uid, other.uid)
	want := l.describe()
	tasks := `[unarchive: src=a.tar dest=T/own, file: path=T/own/closed mode=0400,
		{copy: dest=T/theirs/file content=new, become: true, become_user: ` + other.name + `},
		{file: path=T/theirs owner=root mode=0700, become: true}, {copy: dest=T/theirs/file content=newer, become: true, delegate_to: a}]`
	l.play(strings.ReplaceAll(tasks, "T/", l.dir+"/tree/"), "--undo-log", "log").wantExit(0)
	l.wantUndone(want)
}

func TestUndoLogOnAFullDisk(t *testing.T) {
	l := newLab(t)
	l.addHost("a")
	l.shell("mkdir disk tree; mount -t tmpfs -o size=64k tmpfs disk; ln -s disk/log log; echo old >tree/small; head -c 200000 /dev/urandom >tree/large")
	want, large := l.describe(), l.read("tree/large")
	l.play(fmt.Sprintf("[copy: dest=%s/tree/small content=new, copy: dest=%[1]s/tree/large content=new]", l.dir), "--become", "--undo-log", "log").
		wantExit(1, 2).want("fatal.*the old state cannot be kept.*no space left", 1)
	if l.read("tree/large") != large {
		l.Error("a file whose content could not be kept was changed")
	}
	l.wantUndone(want)
}
