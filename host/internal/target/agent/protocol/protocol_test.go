package protocol

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

func connect(t *testing.T) *Client {
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	served := make(chan error)
	go func() { served <- Serve(context.Background(), fromClient, toClient, ops.Machine{}) }()
	t.Cleanup(func() {
		toServer.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
		toClient.Close()
	})
	return NewClient(fromServer, toServer)
}

func shell(dir, script string) ops.Batch {
	return ops.Batch{Dir: dir, Ops: []abi.Op{{Exec: &abi.Exec{Argv: []string{"sh", "-c", script}}}}}
}

func TestCallsRunSideBySide(t *testing.T) {
	c, dir := connect(t), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	first := make(chan error)
	go func() {
		_, err := c.Do(ctx, shell(dir, "echo $$ >new; mv new pid; exec sleep 600"))
		first <- err
	}()
	if _, err := c.Do(t.Context(), shell(dir, "until [ -e pid ]; do sleep 0.01; done")); err != nil {
		t.Fatal(err)
	}
	cancel()
	if err := <-first; !errors.Is(err, context.Canceled) {
		t.Errorf("the cancelled call gave %v", err)
	}
	replies, err := c.Do(t.Context(), shell(dir, `while kill -0 $(cat pid); do sleep 0.01; done; printf '\377'`))
	if err != nil || string(replies[0].Exit.Stdout) != "\xff" {
		t.Errorf("got %+v, %v", replies, err)
	}
}

func TestContentOfFailedWritesIsPassedOver(t *testing.T) {
	c, dir := connect(t), t.TempDir()
	write := func(path string, try bool) abi.Op { return abi.Op{Write: &abi.Write{Path: path, Handle: 1}, Try: try} }
	large := func() io.Reader { return bytes.NewReader(make([]byte, 2*window)) }
	sources := []io.Reader{large(), iotest.ErrReader(errors.New("unreadable")), strings.NewReader("text"), large(), large()}
	replies, err := c.Do(t.Context(), ops.Batch{
		Dir: dir, Ops: []abi.Op{write("gone/a", true), write("b", true), write("c", false), write("gone/d", false), write("e", false)},
		Content: func(i int) (io.ReadCloser, error) { return io.NopCloser(sources[i]), nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(dir + "/c")
	if left, _ := os.ReadDir(dir); len(left) != 1 || string(text) != "text" || replies[1].Error.Message != "unreadable" || replies[4].Error.Code != abi.CodeSkipped {
		t.Errorf("the folder holds %v, and the replies are %+v", left, replies)
	}
	if failure, ok := errors.AsType[*abi.Error](c.Download(t.Context(), dir, "b", io.Discard)); !ok || failure.Code != abi.CodeNotFound {
		t.Errorf("downloading a missing file gave %v", failure)
	}
}

func TestBulkDataTakesConstantMemory(t *testing.T) {
	const size = 256 << 20
	c, dir := connect(t), t.TempDir()
	if err := errors.Join(os.WriteFile(dir+"/big", nil, 0o600), os.Truncate(dir+"/big", size)); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := c.Download(t.Context(), dir, "big", io.Discard); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	// The race detector has pools drop some of their buffers.
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size*3/4 {
		t.Errorf("%d MiB were allocated", allocated>>20)
	}
}
