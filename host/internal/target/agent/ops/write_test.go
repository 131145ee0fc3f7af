package ops

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/leftover"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

func TestWriteReplaces(t *testing.T) {
	f := newFolder(t, "echo old >file; chmod 640 file; ln file twin; ln -s twin link; mkdir folder")
	f.want(f.do(abi.Op{Write: &abi.Write{Path: "file", Data: []byte("new")}}).File.Mode, uint32(0o640))
	file := f.do(abi.Op{Write: &abi.Write{Path: "link", From: "file"}}).File
	f.want([]any{file.Type, file.Mode}, []any{abi.Regular, 0o666 &^ umask})
	f.want(f.sh("cat twin file link"), "old newnew")
	file = f.do(abi.Op{Write: &abi.Write{Path: "file", Attrs: abi.Attrs{Mode: new(uint32(0)), Mtime: new(int64(7e9))}}}).File
	f.want([]any{file.Mode, file.Mtime, file.Size}, []any{uint32(0), int64(7e9), int64(0)})
	f.fails(abi.Op{Write: &abi.Write{Path: "folder"}}, abi.CodeFailed)
	f.fails(abi.Op{Write: &abi.Write{Path: "gone/file"}}, abi.CodeNotFound)
}

func TestWriteKeepsOwnerAndAttributes(t *testing.T) {
	testneed.Root(t)
	f := newFolder(t, "touch file; chown 71:72 file; chmod 6755 file")
	if err := unix.Setxattr(f.Dir+"/file", "user.note", []byte("kept"), 0); err != nil {
		testneed.Missing(t, "extended attributes")
	}
	file := f.do(abi.Op{Write: &abi.Write{Path: "file", Data: []byte("new"), Attrs: abi.Attrs{GID: new(73)}}}).File
	note, _ := attribute(f.Dir+"/file", "user.note")
	f.want([]any{file.UID, file.GID, file.Mode, string(note)}, []any{71, 73, uint32(0o6755), "kept"})
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	f := newFolder(t, "echo old >a.conf")
	validate := []string{"sh", "-c", `case $0 in *.conf) cat "$0"; exit 3;; esac`, "%s"}
	exit := f.fails(abi.Op{Write: &abi.Write{Path: "a.conf", Data: []byte("new"), Validate: validate, Backup: true}}, abi.CodeRejected).Exit
	f.want([]any{exit.Code, string(exit.Stdout)}, []any{3, "new"})
	f.Content = func(int) (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("cut off")))), nil
	}
	f.fails(abi.Op{Write: &abi.Write{Path: "a.conf", Handle: 1}}, abi.CodeFailed)
	f.want(f.sh("ls -A; cat a.conf"), "a.conf old")
}

func TestBackups(t *testing.T) {
	f := newFolder(t, "")
	var names []string
	for _, text := range []string{"1", "2", "3"} {
		names = append(names, f.do(abi.Op{Write: &abi.Write{Path: "file", Data: []byte(text), Backup: true, Attrs: mode(0o640)}}).Path)
	}
	f.want(names[0], "")
	f.want(regexp.MustCompile(`^file\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~$`).MatchString(names[1]), true)
	f.want(f.sh("cat "+strings.Join(names, " ")+" file"), "123")
	f.want(f.stat(names[1]).Mode, uint32(0o640))
}

func TestLeftoversOfTheDeadAreCleared(t *testing.T) {
	f := newFolder(t, "")
	dead, living, foreign := f.Dir+"/"+strings.TrimSuffix(leftover.Prefix(), strconv.Itoa(os.Getpid())+"-")+f.sh("echo $$")+"-x", beside(f.Dir+"/"), f.Dir+"/.playwarden-00000000-999999-x"
	f.sh("touch " + dead + " " + living + " " + foreign)
	f.do(abi.Op{Write: &abi.Write{Path: "file"}})
	for path, stays := range map[string]bool{dead: false, living: true, foreign: true} {
		_, err := os.Stat(path)
		f.want(err == nil, stays)
	}
}

func TestAFreshScriptIsNotBusy(t *testing.T) {
	dir := t.TempDir()
	var hosts sync.WaitGroup
	for host := range 30 {
		hosts.Go(func() {
			path := "./" + strconv.Itoa(host)
			write := &abi.Write{Path: path, Data: []byte("#!/bin/sh\n"), Attrs: mode(0o700)}
			for range 15 {
				reply := Machine{}.Run(t.Context(), Batch{Dir: dir, Ops: []abi.Op{{Write: write}, {Exec: &abi.Exec{Argv: []string{path}}}}})[1]
				if reply.Error != nil {
					t.Error(reply.Error)
				}
			}
		})
	}
	hosts.Wait()
}
