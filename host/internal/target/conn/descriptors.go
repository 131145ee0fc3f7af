package conn

import "syscall"

// The file descriptors that a run needs beside its connections: some for itself, and for each fork as many as a
// program on the controller takes while it starts.
const filesOfRun, filesOfFork = 16, 8

func fileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		limit.Cur = 256
	}
	return int(min(limit.Cur, 1<<30))
}

// MaxForks is how many tasks can run at once without running out of file descriptors.
func MaxForks() int { return max(1, (fileLimit()*3/4-filesOfRun)/filesOfFork) }

// fileBudget is how many file descriptors connections may take. The rest is for all else that a run opens.
func fileBudget(forks int) int {
	total := fileLimit()
	return max(1, total-max(min(total*2/3, 512), filesOfRun+filesOfFork*min(forks, MaxForks())))
}
