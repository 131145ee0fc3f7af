//go:build slow

package conn

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func TestAwkwardDisks(t *testing.T) {
	needLab(t)
	target, dir := localTarget(t)
	shell(t, `cd %s; mkdir small frozen; mount -t tmpfs -o size=64k tmpfs small; mount -t tmpfs tmpfs frozen
		for file in small/file frozen/file bound source; do echo old >$file; done
		mount -o remount,ro frozen; mount --bind source bound; mount --bind source frozen/file`, dir)
	t.Cleanup(func() { shell(t, "cd %s; umount bound frozen/file small frozen", dir) })
	for path, want := range map[string]syscall.Errno{"small/file": syscall.ENOSPC, "frozen/file": syscall.EROFS, "bound": syscall.EBUSY} {
		failure := must(try(t, target, abi.Op{Write: &abi.Write{Path: path, Data: make([]byte, 1<<20)}}))[0].Error
		if failure == nil || failure.Errno != int(want) || !strings.Contains(failure.Message, path) {
			t.Errorf("writing %s gave %+v, want %v", path, failure, want)
		}
		wantOutput(t, target, "cat "+path+"; find . -name '.play*'", "old")
	}
	for _, path := range []string{"frozen/file", "bound"} {
		do(t, target, abi.Op{Write: &abi.Write{Path: path, Data: []byte(path), Unsafe: new(true)}})
		wantOutput(t, target, "cat source; find . -name '.play*'", path)
	}
}

// TestKilledAgentLeavesWholeFiles kills the agent at seeded points of a write.
func TestKilledAgentLeavesWholeFiles(t *testing.T) {
	s := newServer(t)
	target, home := s.fresh(nil), "/home/"+s.user
	random := rand.New(rand.NewPCG(1, 2))
	const size = 8 << 20
	do(t, target, sh("mkdir d"), abi.Op{Write: &abi.Write{Path: "d/file", Data: []byte("old")}})
	for range 5 {
		pid := must(strconv.Atoi(strings.TrimSpace(string(do(t, target, sh("echo $PPID")).Exit.Stdout))))
		kill := readerFunc(func([]byte) (int, error) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			return 0, io.EOF
		})
		point := random.IntN(size)
		content := io.MultiReader(bytes.NewReader(make([]byte, point)), kill, bytes.NewReader(make([]byte, size-point)))
		_, err := target.Do(t.Context(), Batch{
			Ops:     []abi.Op{{Write: &abi.Write{Path: "d/file", Handle: 1}}},
			Content: func(int) (io.ReadCloser, error) { return io.NopCloser(content), nil },
		})
		wantUnreachable(t, err, "not known whether")
		if text := must(os.ReadFile(home + "/d/file")); string(text) != "old" {
			t.Fatalf("killed at byte %d, the file has %d bytes", point, len(text))
		}
	}
	wantOutput(t, target, "ls -A d", "file")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
