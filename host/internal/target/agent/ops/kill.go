package ops

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Grace is how long a program has to clean up between SIGTERM and SIGKILL.
const Grace = 5 * time.Second

// StopSession asks the processes in a program's session to end, and kills those that are left after Grace. It waits
// for all of them, since a shell often dies at once while the script that it started is still cleaning up. A daemon
// has left the session, and lives on.
func StopSession(leader int) {
	signalSession(leader, syscall.SIGTERM)
	signalSession(leader, syscall.SIGCONT) // A stopped process could not act on it.
	deadline := time.Now().Add(Grace)
	for pause := time.Millisecond; len(liveGroups(leader)) > 0; pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			signalSession(leader, syscall.SIGKILL)
			return
		}
		time.Sleep(pause)
	}
}

func signalSession(leader int, signal syscall.Signal) {
	for _, group := range liveGroups(leader) {
		_ = syscall.Kill(-group, signal) // It may have ended by itself.
	}
}

// liveGroups returns the process groups of a session: the leader's, and those that "timeout" or a shell with job
// control has made.
func liveGroups(leader int) (groups []int) {
	if _, err := os.Stat("/proc/self/stat"); err != nil { // Without /proc, the one group must do.
		if syscall.Kill(-leader, 0) != nil {
			return nil
		}
		return []int{leader}
	}
	names, _ := list("/proc")
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		session, _ := unix.Getsid(pid)
		if session != leader || isZombie(name) {
			continue
		}
		group, _ := unix.Getpgid(pid)
		if group > 1 && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}

// isZombie matters in a container whose first process reaps no orphans.
func isZombie(pid string) bool {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	return bytes.HasPrefix(afterName, []byte(" Z"))
}
