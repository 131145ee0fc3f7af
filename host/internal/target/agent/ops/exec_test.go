package ops

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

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

func TestEndlessOutputIsStopped(t *testing.T) {
	newFolder(t, "").fails(abi.Op{Exec: shellOp("cat /dev/zero >&2")}, abi.CodeTooLarge)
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
		`"Program":{"Argv":["sleep","600"]},"Job":{"seconds":1}`:        `"failed":true,"msg":"Timeout exceeded","rc":-9`,
		`"Program":{"Argv":["absent"]},"Job":{"result":{"z":1}}`:        `"stdout":"","z":1`,
	} {
		f.want(Supervise(t.Context(), strings.NewReader(`{"Status":"`+f.Dir+`/status",`+order+`}`)), nil)
		if status := f.sh("cat status"); !strings.Contains(status, want) {
			t.Errorf("%s ended with %s", order, status)
		}
	}
	f.want(f.stat("status").Mode, uint32(0o600))
}
