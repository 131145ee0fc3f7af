package ops

import (
	"context"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
)

func TestExec(t *testing.T) {
	f := newFolder(t, "mkdir sub; touch sub/made.1 sub/data")
	op := shellOp("cat; ls >&2; kill -TERM $$")
	op.Dir, op.Stdin, op.Removes, op.Creates = "sub", []byte("in"), "made.*", "other"
	exit := f.do(abi.Op{Exec: op}).Exit
	f.want([]any{exit.Code, string(exit.Stdout), string(exit.Stderr), exit.End >= exit.Start}, []any{-15, "in", "data\nmade.1\n", true})
	op.Removes = "other"
	f.want(f.do(abi.Op{Exec: op}).Exit.Guard, "removes")
	op.Creates = "made.?"
	f.want(f.do(abi.Op{Exec: op}).Exit.Guard, "creates")

	f.want(f.fails(abi.Op{Exec: &abi.Exec{Argv: []string{"no-such-program"}}}, abi.CodeNotFound).Error.Errno, int(syscall.ENOENT))
	f.fails(abi.Op{Exec: &abi.Exec{Argv: []string{"./data"}, Dir: "sub"}}, abi.CodePermission)
	f.fails(abi.Op{Exec: &abi.Exec{Argv: []string{"true"}, Dir: "gone"}}, abi.CodeNotFound)
	f.fails(abi.Op{Exec: &abi.Exec{}}, abi.CodeFailed)
}

func TestOnlyAModulesOwnProgramIsFoundInSbin(t *testing.T) {
	f := newFolder(t, "true")
	op := &abi.Exec{Argv: []string{"chroot", "--version"}, Env: map[string]string{"PATH": "/nowhere"}}
	f.want(f.do(abi.Op{Exec: op}).Exit.Code, 0)
	op.Live = true
	f.fails(abi.Op{Exec: op}, abi.CodeNotFound)
}

func TestTimeoutKillsTheGroup(t *testing.T) {
	f := newFolder(t, "mkfifo held")
	op := shellOp("echo begun; sleep 600 3<>held & wait")
	op.TimeoutMS = 1000
	f.want(string(f.fails(abi.Op{Exec: op}, abi.CodeTimeout).Exit.Stdout), "begun\n")
	f.do(abi.Op{Read: &abi.Read{Path: "held"}}) // It ends only once the pipe has no writer.
}

func TestTooMuchOutputFailsAtTheEnd(t *testing.T) {
	f := newFolder(t, "")
	f.fails(abi.Op{Exec: shellOp("head -c 70000000 /dev/zero >&2; touch finished")}, abi.CodeTooLarge)
	f.want(f.stat("finished").Type, abi.Regular)
}

// interrupt runs a program, and ends its batch once the program has made the file begun.
func (f *folder) interrupt(op *abi.Exec) {
	f.Helper()
	ctx, cancel := context.WithCancel(f.Context())
	go func() {
		defer cancel()
		f.await("begun")
	}()
	if reply := (Machine{}).Run(ctx, Batch{Dir: f.Dir, Ops: []abi.Op{{Exec: op}}})[0]; reply.Error == nil {
		f.Errorf("an interrupted program gave %+v", reply.Exit)
	}
}

func (f *folder) await(name string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(f.Dir + "/" + name); err == nil {
			return
		}
	}
	f.Errorf("%s never appeared", name)
}

func TestAStoppedProgramMayCleanUp(t *testing.T) {
	f := newFolder(t, "")
	// The outer shell dies at once, and the inner one needs time and its output.
	f.interrupt(shellOp(`sh -c 'trap "sleep 0.3; echo bye; touch cleaned; exit" TERM; touch begun; while :; do sleep 0.1; done'; true`))
	f.want(f.stat("cleaned").Type, abi.Regular)
}

func TestAProgramThatIgnoresTheSignalIsKilled(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "mkfifo held")
	f.interrupt(shellOp("trap '' TERM; exec 3<>held; touch begun; sleep 600"))
	f.do(abi.Op{Read: &abi.Read{Path: "held"}}) // It ends only once the pipe has no writer.
}

func TestAMarkedProgramRunsOn(t *testing.T) {
	const script = "touch begun; until [ -e go ]; do sleep 0.05; done; seq 100000; seq 100000 >&2; touch finished"
	for _, timeout := range []int64{0, 100} {
		f := newFolder(t, "")
		op := shellOp(script)
		op.NeverKill, op.TimeoutMS = true, timeout
		if timeout == 0 {
			f.interrupt(op)
		} else if message := f.fails(abi.Op{Exec: op}, abi.CodeTimeout).Error.Message; !strings.Contains(message, "left running") {
			t.Error(message)
		}
		f.sh("touch go")
		f.await("finished")
	}
}

func TestAMarkedProgramsOutputIsWhole(t *testing.T) {
	op := shellOp("cat; echo two >/dev/stdout; seq 100000 >&2; exit 3")
	op.NeverKill, op.Stdin = true, []byte("one\n")
	exit := newFolder(t, "").do(abi.Op{Exec: op}).Exit
	if exit.Code != 3 || string(exit.Stdout) != "one\ntwo\n" || strings.Count(string(exit.Stderr), "\n") != 100000 {
		t.Errorf("got code %d, %q, and %d bytes of errors", exit.Code, exit.Stdout, len(exit.Stderr))
	}
}

func TestAJobThatPrintsIsReadOn(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "")
	f.want(f.sh("(for i in 1 2 3 4 5 6 7 8; do sleep 0.2; echo . >&2; done; echo last) &"), "last")
	endless := shellOp("(while echo .; do sleep 0.1; done) &")
	endless.TimeoutMS = 500
	f.fails(abi.Op{Exec: endless}, abi.CodeTimeout)
}

func TestDaemonLivesOn(t *testing.T) {
	f := newFolder(t, "")
	op := shellOp("exec 3<&0; sleep 600 <&3 & echo $!")
	op.Stdin = make([]byte, 1<<20)
	pid, err := strconv.Atoi(strings.TrimSpace(string(f.do(abi.Op{Exec: op}).Exit.Stdout)))
	if err != nil {
		t.Fatal(err)
	}
	f.want(syscall.Kill(pid, syscall.SIGKILL), nil)
}

func TestJobResults(t *testing.T) {
	f := newFolder(t, "")
	for order, want := range map[string]string{
		`"Program":{"Argv":["echo","hi"]},"Job":{"keep_newlines":true}`: `"rc":0,"start":"`,
		`"Program":{"Argv":["sleep","600"]},"Job":{"seconds":1}`:        `"failed":true,"msg":"Timeout exceeded","rc":-15`,
		`"Program":{"Argv":["absent"]},"Job":{"result":{"z":1}}`:        `"stdout":"","z":1`,
	} {
		f.want(Supervise(t.Context(), strings.NewReader(`{"Status":"`+f.Dir+`/status",`+order+`}`)), nil)
		if status := f.sh("cat status"); !strings.Contains(status, want) {
			t.Errorf("%s ended with %s", order, status)
		}
	}
	f.want(f.stat("status").Mode, uint32(0o600))
}
