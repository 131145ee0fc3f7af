package ops

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// linger is how long the outputs must be silent after a program has ended, if what it started holds them open.
const linger = time.Second

// ErrTooMuchOutput fails a program that wrote more than MaxData bytes to one of its outputs.
var ErrTooMuchOutput = failure(abi.CodeTooLarge, "the command ran to its end, but printed more than %d MiB; send that to a file instead", MaxData>>20)

// output gathers what a program writes to a pipe. Past MaxData it reads on and keeps nothing, so that the program
// can finish its work.
type output struct {
	reader, writer *os.File
	data           chunks
	// lastRead is when the latest bytes came.
	lastRead atomic.Pointer[time.Time]
	done     chan struct{}
}

// capture starts to gather one output. With outlives, its writer stays usable when this process has gone.
func capture(relay *Relay, stream int, outlives bool) (*output, error) {
	pipe := os.Pipe
	if outlives {
		pipe = lastingPipe
	}
	reader, writer, err := pipe()
	if err != nil {
		return nil, err
	}
	o := &output{reader: reader, writer: writer, done: make(chan struct{})}
	kept := relay.Tee(stream, io.LimitReader(o, MaxData+1))
	readAll := func() error {
		err := o.data.readFrom(kept)
		if err == nil && o.data.size > MaxData {
			_, err = io.Copy(io.Discard, o)
		}
		return err
	}
	go func() {
		defer close(o.done)
		err := readAll()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// The deadline may have passed before this goroutine had its turn at what is in the pipe.
			_ = reader.SetReadDeadline(time.Now().Add(linger / 20))
			_ = readAll()
		}
	}()
	return o, nil
}

func (o *output) Read(p []byte) (int, error) {
	n, err := o.reader.Read(p)
	if n > 0 {
		o.lastRead.Store(new(time.Now()))
	}
	return n, err
}

// awaitSilence follows the outputs of a program that has ended, until their last writers have gone or none has
// written for a while. So a job that a shell left behind is read on, and a silent daemon is not waited for. It returns
// false if ctx ended first.
func awaitSilence(ctx context.Context, outputs ...*output) bool {
	ended := time.Now()
	remaining := func() time.Duration {
		latest := ended
		for _, o := range outputs {
			if read := o.lastRead.Load(); read != nil && read.After(latest) {
				latest = *read
			}
		}
		return time.Until(latest.Add(linger))
	}
	for open := outputs; len(open) > 0 && remaining() > 0; {
		select {
		case <-open[0].done:
			open = open[1:]
		case <-time.After(remaining()):
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// finish stops reading, and returns what was kept.
func (o *output) finish() []byte {
	o.writer.Close()
	_ = o.reader.SetReadDeadline(time.Now())
	<-o.done
	o.reader.Close()
	return o.data.take()
}

// lastingPipe is os.Pipe for a writer that must never get SIGPIPE. A process in a session of its own passes the bytes
// on, and once the reader has gone, discards them until the last writer has. A file would not do: a script that
// writes to /dev/stdout would truncate it, and a daemon that inherited it would fill the disk.
func lastingPipe() (reader, writer *os.File, err error) {
	from, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	reader, to, err := os.Pipe()
	if err != nil {
		from.Close()
		writer.Close()
		return nil, nil, err
	}
	// The line of echo proves that cat can be run, before a program depends on it.
	passer := exec.Command("/bin/sh", "-c", "echo | cat || exit; cat; exec cat >/dev/null")
	passer.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	passer.Dir, passer.Stdin, passer.Stdout = "/", from, to
	passer.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = passer.Start()
	from.Close()
	to.Close()
	if err == nil {
		go func() { _ = passer.Wait() }() // Only to reap it.
		_, err = reader.Read(make([]byte, 1))
	}
	if err != nil {
		reader.Close()
		writer.Close()
		return nil, nil, failure(abi.CodeFailed, "a program that must not be killed needs /bin/sh and cat: %v", err)
	}
	return reader, writer, nil
}
