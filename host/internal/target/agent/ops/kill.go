package ops

import (
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// killSession kills a program's process group, and the further groups that "timeout" or a shell with job control
// has made in its session. A daemon has left the session, and lives on.
func killSession(leader int) {
	_ = syscall.Kill(-leader, syscall.SIGKILL) // It may have ended by itself.
	names, _ := list("/proc")                  // Without that folder, the one group must do.
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		if session, _ := unix.Getsid(pid); session != leader {
			continue
		}
		if group, _ := unix.Getpgid(pid); group > 1 {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
	}
}
