package ops

import (
	"crypto/sha1"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

// folder runs operations in a temporary folder.
type folder struct {
	*testing.T
	Batch
}

// newFolder makes the folder with a shell script.
func newFolder(t *testing.T, script string) *folder {
	f := &folder{t, Batch{Dir: t.TempDir()}}
	f.sh(script)
	return f
}

func (f *folder) try(list ...abi.Op) []abi.Reply {
	f.Ops = list
	return Machine{}.Run(f.Context(), f.Batch)
}

func (f *folder) do(op abi.Op) abi.Reply {
	f.Helper()
	reply := f.try(op)[0]
	if reply.Error != nil {
		f.Fatal(reply.Error)
	}
	return reply
}

func (f *folder) fails(op abi.Op, code abi.Code) abi.Reply {
	f.Helper()
	reply := f.try(op)[0]
	if reply.Error == nil || reply.Error.Code != code {
		f.Fatalf("got the error %+v, want %s", reply.Error, code)
	}
	return reply
}

func shellOp(script string) *abi.Exec { return &abi.Exec{Argv: []string{"sh", "-ec", script}} }

func (f *folder) sh(script string) string {
	f.Helper()
	exit := f.do(abi.Op{Exec: shellOp(script)}).Exit
	if exit.Code != 0 {
		f.Fatalf("%s: %s", script, exit.Stderr)
	}
	return strings.Join(strings.Fields(string(exit.Stdout)), " ")
}

func (f *folder) stat(path string) *abi.File { return f.do(abi.Op{Stat: &abi.Stat{Path: path}}).File }

func (f *folder) want(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got %#v, want %#v", got, want)
	}
}

func mode(bits uint32) abi.Attrs { return abi.Attrs{Mode: &bits} }

func TestAFailureSkipsTheRest(t *testing.T) {
	f := newFolder(t, "")
	read := &abi.Read{Path: "missing"}
	var codes []abi.Code
	for _, reply := range f.try(abi.Op{Read: read, Try: true}, abi.Op{}, abi.Op{Mkdir: &abi.Mkdir{Path: "new"}, Try: true}) {
		codes = append(codes, reply.Error.Code)
	}
	f.want(codes, []abi.Code{abi.CodeNotFound, abi.CodeUnknown, abi.CodeSkipped})
	f.want(f.sh("ls"), "")
}

func TestStatAndRead(t *testing.T) {
	f := newFolder(t, "printf hello >file; chmod 4640 file; ln -s file link; ln -s gone/far dead; mkfifo pipe")
	file := f.do(abi.Op{Stat: &abi.Stat{Path: "link", Follow: true, Checksum: "sha1"}}).File
	f.want([]any{file.Path, file.Type, file.Mode, file.Size, file.Access, file.User}, []any{"link", abi.Regular, uint32(0o4640), int64(5), "rw", f.sh(`if name=$(id -un 2>/dev/null); then echo "$name"; fi`)})
	f.want(file.Checksum, fmt.Sprintf("%x", sha1.Sum([]byte("hello"))))
	f.want(file.Real, f.sh("pwd -P")+"/file")
	dead := f.stat("dead")
	f.want([]any{dead.Type, dead.Target, dead.Real}, []any{abi.Symlink, "gone/far", f.sh("pwd -P") + "/gone/far"})
	f.want([]abi.FileType{f.stat("gone").Type, f.stat("file/below").Type, f.stat("pipe").Type}, []abi.FileType{abi.Absent, abi.Absent, abi.Pipe})

	f.want(string(f.do(abi.Op{Read: &abi.Read{Path: "file", Offset: 1, Length: 3}}).Data), "ell")
	f.want(len(f.do(abi.Op{Read: &abi.Read{Path: "pipe"}}).Data), 0)
	f.want(os.Truncate(f.Dir+"/file", MaxData+1), nil)
	f.fails(abi.Op{Read: &abi.Read{Path: "file"}}, abi.CodeTooLarge)
}

func TestWalk(t *testing.T) {
	f := newFolder(t, "mkdir -p top/a/deep other; touch top/a.txt top/a/deep/x other/y; ln -s .. top/a/up; ln -s ../other top/out")
	walk := func(op abi.Walk) (paths string) {
		for _, file := range f.do(abi.Op{Walk: &op}).Files {
			paths += " " + strings.TrimPrefix(file.Path, "top/")
		}
		return paths
	}
	f.want(walk(abi.Walk{Path: "top"}), " a a/deep a/deep/x a/up a.txt out")
	f.want(walk(abi.Walk{Path: "top/", Depth: 1}), " a a.txt out")
	f.want(walk(abi.Walk{Path: "top", Follow: true}), " a a/deep a/deep/x a/up a.txt out out/y")
	f.fails(abi.Op{Walk: &abi.Walk{Path: "gone"}}, abi.CodeNotFound)
}

func TestGlob(t *testing.T) {
	f := newFolder(t, `mkdir d; touch a1 a2 b- .hidden d/x '[x' 'c\d' ']'`)
	for pattern, want := range map[string]string{
		"*": `[x ] a1 a2 b- c\d d`, ".*": ".hidden", "a[!1]": "a2", "[a-b][2-]": "a2 b-", "*/": "d/", "?/*": "d/x", "[x": "[x",
		`c\?`: `c\d`, "[]]": "]", "./a1": "./a1", "a3": "", "": "", "*a*1*": "a1", f.Dir + "/d/*": f.Dir + "/d/x",
	} {
		f.want(strings.Join(f.do(abi.Op{Glob: &abi.Glob{Pattern: pattern}}).Paths, " "), want)
	}
}

func TestTheBatchEnvironment(t *testing.T) {
	f := newFolder(t, "mkdir bin; printf '#!/bin/sh\necho \"$A $B $1\"' >bin/tool; chmod +x bin/tool; touch bin/data")
	rootHome := f.sh("echo ~root")
	f.Env = map[string]string{"A": "1", "B": "$A", "HOME": "/h/", "PATH": f.Dir + "/bin"}
	for text, want := range map[string]string{
		"$A${A}x$Ax $B": "11x$Ax $A", "$ $$A ${} ${NOPE} ${A": "$ $1 ${} ${NOPE} ${A", "~/$A": "/h/1", "a/~": "a/~",
		"~root/x": rootHome + "/x", "~no-such-user/x": "~no-such-user/x",
	} {
		f.want(f.do(abi.Op{Expand: &abi.Expand{Text: text}}).Path, want)
	}
	f.want(f.do(abi.Op{Which: &abi.Which{Names: []string{"tool", "data"}}}).Paths, []string{f.Dir + "/bin/tool", ""})
	run := &abi.Exec{Argv: []string{"tool", "~"}, Expand: true, Env: map[string]string{"B": "2"}}
	f.want(string(f.do(abi.Op{Exec: run}).Exit.Stdout), "1 2 /h\n")
	system := f.do(abi.Op{System: &abi.System{Network: true}}).System
	f.want([]any{environment(system.Env).index("A") >= 0, system.Dir, system.UID, len(system.Interfaces) > 0}, []any{true, f.Dir, os.Getuid(), true})
}

func TestChangingPaths(t *testing.T) {
	f := newFolder(t, "touch file; mkdir empty")
	f.want(f.do(abi.Op{Mkdir: &abi.Mkdir{Path: "empty/a/b/", Parents: true, Attrs: mode(0o751)}}).Paths, []string{"empty/a", "empty/a/b"})
	f.want(f.stat("empty/a").Mode, uint32(0o751))
	f.want(len(f.do(abi.Op{Mkdir: &abi.Mkdir{Path: "empty", Parents: true, Attrs: mode(0)}}).Paths), 0)
	f.fails(abi.Op{Mkdir: &abi.Mkdir{Path: "empty"}}, abi.CodeExists)
	f.fails(abi.Op{Mkdir: &abi.Mkdir{Path: "file", Parents: true}}, abi.CodeExists)

	for range 2 {
		f.do(abi.Op{Link: &abi.Link{Path: "hard", Target: "file", Hard: true}})
		f.do(abi.Op{Link: &abi.Link{Path: "soft", Target: "file"}})
	}
	f.want(f.try(abi.Op{Link: &abi.Link{Path: "empty", Target: "file"}})[0].Error != nil, true)
	f.want([]any{f.stat("file").Links, f.sh("ls -A")}, []any{2, "empty file hard soft"})

	before := f.stat("file")
	f.do(abi.Op{Change: &abi.Change{Path: "soft", Attrs: mode(0o700)}})
	f.want(f.stat("file").Mode, before.Mode)
	f.do(abi.Op{Change: &abi.Change{Path: "soft", Follow: true, Attrs: abi.Attrs{Mode: new(uint32(0o700)), Mtime: new(int64(5e9))}}})
	after := f.stat("file")
	f.want([]any{after.Mode, after.Mtime, after.Atime}, []any{uint32(0o700), int64(5e9), before.Atime})

	f.do(abi.Op{Rename: &abi.Rename{From: "empty", To: "full"}})
	f.fails(abi.Op{Remove: &abi.Remove{Path: "full"}}, abi.CodeFailed)
	for _, path := range []string{"full", "soft", "gone", "file/below", ""} {
		f.do(abi.Op{Remove: &abi.Remove{Path: path, Recursive: true}})
	}
	f.want(f.sh("ls -A"), "file hard")

	temp := f.do(abi.Op{Temp: &abi.Temp{Dir: ".", Prefix: "p", Suffix: ".s", Directory: true}}).Path
	f.want([]any{f.stat(temp).Mode, strings.HasSuffix(temp, ".s")}, []any{uint32(0o700), true})
}
