package bounded

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// Output is cmd.Output. A program that prints too much is killed.
func Output(cmd *exec.Cmd) ([]byte, error) {
	printed, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	output, err := ReadAll(printed)
	if err != nil {
		_ = KillFamily(cmd.Process.Pid) // It may have ended.
		_ = printed.Close()
		_ = cmd.Wait()
		return nil, fmt.Errorf("cannot read its output: %w", err)
	}
	return output, cmd.Wait()
}

// KillFamily kills a process and, where /proc lists them, its descendants.
func KillFamily(pid int) error {
	_ = syscall.Kill(pid, syscall.SIGSTOP) // It must start no more of them.
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for text := range strings.FieldsSeq(string(children)) {
		if child, err := strconv.Atoi(text); err == nil {
			_ = KillFamily(child)
		}
	}
	return syscall.Kill(pid, syscall.SIGKILL)
}

// Remarks collects a program's standard error for a message, and drops all but the last 64 KiB.
type Remarks struct{ text []byte }

func (r *Remarks) Write(p []byte) (int, error) {
	const kept = 64 << 10
	if r.text = append(r.text, p...); len(r.text) > kept {
		r.text = append(r.text[:0], r.text[len(r.text)-kept:]...)
	}
	return len(p), nil
}

func (r *Remarks) String() string { return string(r.text) }
