package conn

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func localTarget(t *testing.T) (*Target, string) {
	dir := t.TempDir()
	v := vars{"ansible_remote_tmp": t.TempDir()}
	return must(newPool(t, Options{}).Target(Keywords{Connection: "local", Dir: dir}, v.lookup)), dir
}

func TestLocalWorksInItsFolder(t *testing.T) {
	target, dir := localTarget(t)
	roundTripFile(t, target, "relative", 300_000)
	if !exists(filepath.Join(dir, "relative")) {
		t.Error("the file is not in the playbook's folder")
	}
	wantOutput(t, target, "ls", "relative")
	script := do(t, target, abi.Op{Temp: &abi.Temp{Scratch: true}}).Path
	write := &abi.Write{Path: script, Data: []byte("#!/bin/sh\nexit 3\n"), Attrs: abi.Attrs{Mode: new(uint32(0o700))}}
	if code := do(t, target, abi.Op{Write: write}, abi.Op{Exec: &abi.Exec{Argv: []string{script}}}).Exit.Code; code != 3 {
		t.Errorf("a script in the scratch folder ended with %d", code)
	}
	if failure, ok := errors.AsType[*abi.Error](target.Download(t.Context(), "missing", nil)); !ok || failure.Code != abi.CodeNotFound {
		t.Errorf("downloading a missing file gave %v", failure)
	}
}

func TestRawAmongOtherOperations(t *testing.T) {
	target, _ := localTarget(t)
	raw := abi.Op{Raw: &abi.Raw{Command: "cat a; echo $0 >&2; exit 4"}}
	replies := must(try(t, target, sh("echo A >a"), raw, abi.Op{Read: &abi.Read{Path: "missing"}}, raw))
	if exit := replies[1].Exit; string(exit.Stdout) != "A\n" || string(exit.Stderr) != "/bin/sh\n" || exit.Code != 4 {
		t.Errorf("raw gave %+v", exit)
	}
	if replies[3].Error == nil || replies[3].Error.Code != abi.CodeSkipped {
		t.Errorf("after a failure, raw gave %+v", replies[3])
	}
}

func TestLocalCancel(t *testing.T) {
	for _, op := range []abi.Op{sh("touch begun; sleep 600"), {Raw: &abi.Raw{Command: "touch begun; sleep 600"}}} {
		target, dir := localTarget(t)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := target.Do(ctx, Batch{Ops: []abi.Op{op}})
			ended <- err
		}()
		eventually(t, "the command runs", func() bool { return exists(filepath.Join(dir, "begun")) })
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

// testJob starts a job that can end only after the pool has closed.
func testJob(t *testing.T, target *Target, dir string) {
	op := sh("while [ ! -e go ]; do sleep 0.02; done; echo out; exit 2")
	op.Exec.Dir = dir
	op.Exec.Job = &abi.Job{ID: "j1", Dir: dir + "/jobs", Seconds: 60, Result: json.RawMessage(`{"finished":true}`), Remove: dir + "/go"}
	path := do(t, target, op).Path
	status := func() (fields map[string]any) {
		check(t, json.Unmarshal(must(os.ReadFile(path)), &fields))
		return fields
	}
	if now := status(); now["started"] != true || now["finished"] != false {
		t.Errorf("the running job's status is %v", now)
	}
	target.pool.Close()
	check(t, os.WriteFile(dir+"/go", nil, 0o644))
	eventually(t, "the job ends", func() bool { return status()["finished"] == true })
	if end := status(); end["rc"] != 2.0 || end["stdout"] != "out" || end["failed"] != true || exists(dir+"/go") {
		t.Errorf("the job ended with %v", end)
	}
}

func TestLocalJobOutlivesThePool(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("jobs need the agent")
	}
	target, dir := localTarget(t)
	testJob(t, target, dir)
}
