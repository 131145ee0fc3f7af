package events

import (
	"os"
	"time"
)

const (
	// pickupsKept is how many of the latest files are watched. A reader cannot be further behind than its pipe is long.
	pickupsKept = 4096
	// pickupPatience is how long the reader may take no file at all before it is given up on.
	pickupPatience = 10 * time.Second
	pickupPoll     = 5 * time.Millisecond
)

// pickups lists the files that a callback has saved for another program, which deletes each when it has read it.
// ansible-runner is such a program, and drops what it has not read when it sees that the run has ended.
type pickups []string

func (p *pickups) add(path string) {
	if len(*p) == 2*pickupsKept {
		*p = append((*p)[:0], (*p)[pickupsKept:]...)
	}
	*p = append(*p, path)
}

// wait returns when the last file is gone, or when no file has gone for as long as patience.
func (p pickups) wait(patience time.Duration) {
	deadline := time.Now().Add(patience)
	for len(p) > 0 && exists(p[len(p)-1]) && time.Now().Before(deadline) {
		if exists(p[0]) {
			time.Sleep(pickupPoll)
		} else {
			p, deadline = p[1:], time.Now().Add(patience)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
