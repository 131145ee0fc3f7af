package main

import (
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
)

// line is standard input and output. Most requests are small and come one at a time, and waking threads for them costs
// more than serving them. So the agent keeps to one processor until the traffic shows that there is bulk work.
type line struct {
	in    *os.File
	bytes atomic.Int64
}

func newLine() *line {
	runtime.GOMAXPROCS(1)
	// A pipe is polled, so that no thread blocks on it. Anything else may be shared with the outputs, and stays as it is.
	if info, err := os.Stdin.Stat(); err != nil || info.Mode().Type() != os.ModeNamedPipe || syscall.SetNonblock(0, true) != nil {
		return &line{in: os.Stdin}
	}
	return &line{in: os.NewFile(0, "standard input")}
}

func (l *line) Read(p []byte) (int, error)  { return l.count(l.in.Read(p)) }
func (l *line) Write(p []byte) (int, error) { return l.count(os.Stdout.Write(p)) }

func (l *line) count(n int, err error) (int, error) {
	const bulk = 1 << 20
	if total := l.bytes.Add(int64(n)); total >= bulk && total-int64(n) < bulk {
		runtime.GOMAXPROCS(runtime.NumCPU())
	}
	return n, err
}
