package conn

import (
	"syscall"
	"time"
)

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

// reserveFile waits until the budget allows one more connection, and closes idle ones to that end.
func (l *link) reserveFile() error {
	if l.Local {
		return nil
	}
	p := l.pool
	for {
		p.mu.Lock()
		free := p.files < p.fileBudget
		if free {
			p.files, l.files = p.files+1, 1
		}
		p.mu.Unlock()
		if free {
			return nil
		}
		if !p.closeIdle() {
			if err := sleep(l.ctx, 10*time.Millisecond); err != nil {
				return err
			}
		}
	}
}

func (l *link) setFiles(n int) {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.pool.files += n - l.files
	l.files = n
}

// closeIdle closes a connection that no task is using, if there is one. Its host logs in again when it is next needed.
func (p *Pool) closeIdle() bool {
	var idle *link
	p.mu.Lock()
	for _, s := range p.slots {
		if l := s.link; l != nil && l.users == 0 && l.files > 0 {
			idle, s.link = l, nil
			break
		}
	}
	p.mu.Unlock()
	if idle != nil {
		idle.close()
	}
	return idle != nil
}
