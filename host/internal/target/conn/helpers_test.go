package conn

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/agent/agentfile"
	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
)

// agentVariable names an agent that is already built.
const agentVariable = "PLAYWARDEN_TEST_AGENT"

var builtAgent = sync.OnceValues(func() ([]byte, error) {
	if path := os.Getenv(agentVariable); path != "" {
		return os.ReadFile(path)
	}
	dir, err := os.MkdirTemp("", "agent")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", dir, "../agent/cmd/agent")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux"), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "agent"))
})

type vars map[string]any

func (v vars) lookup(name string) (any, bool, error) {
	found, ok := v[name]
	return found, ok, nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func settings(t testing.TB, env map[string]string) *config.Config {
	return must(config.Load(config.Options{Dir: t.TempDir(), Env: func(name string) (string, bool) {
		text, ok := env[name]
		return text, ok
	}}))
}

func newPool(t testing.TB, o Options) *Pool {
	if o.Agent == nil {
		o.Agent = func(goarch string, _ bool) *agentfile.File {
			if goarch != runtime.GOARCH {
				return nil
			}
			program := must(builtAgent())
			return &agentfile.File{
				Sum: fmt.Sprintf("%x", sha256.Sum256(program)), Greeting: must(protocol.Greeting(bytes.NewReader(program))),
				Size: len(program), Read: builtAgent,
			}
		}
	}
	p := NewPool(o)
	t.Cleanup(p.Close)
	return p
}

func sh(script string) abi.Op { return abi.Op{Exec: &abi.Exec{Argv: []string{"sh", "-c", script}}} }

func try(t testing.TB, target *Target, list ...abi.Op) ([]abi.Reply, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return target.Do(ctx, Batch{Ops: list})
}

// do runs operations that must all succeed, and returns the last reply.
func do(t testing.TB, target *Target, list ...abi.Op) abi.Reply {
	t.Helper()
	replies, err := try(t, target, list...)
	check(t, err)
	for _, reply := range replies {
		if reply.Error != nil {
			t.Fatal(reply.Error)
		}
	}
	return replies[len(replies)-1]
}

func wantOutput(t testing.TB, target *Target, script, want string) {
	t.Helper()
	if exit := do(t, target, sh(script)).Exit; strings.TrimSpace(string(exit.Stdout)) != want {
		t.Errorf("%s printed %q and %q, want %q", script, exit.Stdout, exit.Stderr, want)
	}
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func wantUnreachable(t *testing.T, err error, want string) {
	t.Helper()
	wantError(t, err, want)
	if _, ok := errors.AsType[*UnreachableError](err); !ok {
		t.Errorf("%v does not make the host unreachable", err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// roundTripFile writes every byte value many times over to a file on the target, and reads it back.
func roundTripFile(t testing.TB, target *Target, path string, size int) {
	t.Helper()
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i + i>>8)
	}
	replies, err := target.Do(t.Context(), Batch{
		Ops:     []abi.Op{{Write: &abi.Write{Path: path, Handle: 1}}},
		Content: func(int) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil },
	})
	check(t, err)
	if replies[0].Error != nil {
		t.Fatal(replies[0].Error)
	}
	var back bytes.Buffer
	check(t, target.Download(t.Context(), path, &back))
	if !bytes.Equal(back.Bytes(), data) {
		t.Errorf("sent %d bytes, and got %d others back", size, back.Len())
	}
}

var ping = abi.Op{Ping: &abi.Ping{}}

func pingError(t *testing.T, target *Target) error {
	_, err := try(t, target, ping)
	return err
}
