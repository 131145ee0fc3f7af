// Package terminal is the operator's side of a run: questions, one at a time, and the status line.
package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/playwarden/playwarden/internal/printable"
)

// ErrInterrupted is returned when the operator stops a question, or a run.
var ErrInterrupted = errors.New("interrupted")

// Terminal is the operator's side of a run. It is safe for concurrent use.
type Terminal struct {
	// In may be nil, or something other than a terminal.
	In  *os.File
	Out io.Writer
	// Before, if set, runs before each question, so that pending output comes first.
	Before func()
	// Redact, if set, takes secrets out of each prompt.
	Redact func(string) string

	mu sync.Mutex
	// interrupted says that a read was given up. It would take the next answer, so nothing more is asked.
	interrupted bool
	status      statusLine
}

// Interactive reports whether somebody is there to answer.
func (t *Terminal) Interactive() bool {
	return t != nil && t.In != nil && term.IsTerminal(int(t.In.Fd()))
}

// Ask shows a prompt and returns one line of input. It returns io.EOF if there is none.
func (t *Terminal) Ask(prompt string) (string, error) { return t.ask(prompt, false) }

// AskSecret is Ask without echo.
func (t *Terminal) AskSecret(prompt string) (string, error) { return t.ask(prompt, true) }

// AskPassword is AskSecret, but prefers the controlling terminal to a redirected input, which may hold other data.
func (t *Terminal) AskPassword(prompt string) (string, error) {
	if !t.Interactive() {
		if tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
			defer tty.Close()
			t = &Terminal{In: tty, Out: tty}
		}
	}
	return t.AskSecret(prompt)
}

func (t *Terminal) ask(prompt string, secret bool) (string, error) {
	if t == nil || t.In == nil {
		return "", io.EOF
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Before != nil {
		t.Before()
	}
	if t.interrupted {
		return "", ErrInterrupted
	}
	if t.Redact != nil {
		prompt = t.Redact(prompt)
	}
	prompt = printable.Text(prompt)
	t.status.setAsking(true)
	defer t.status.setAsking(false)
	// Signals are caught, and echo is off, before the prompt invites either.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(interrupts)
	out, interactive := t.Out, t.Interactive()
	if file, ok := out.(*os.File); ok && interactive && !term.IsTerminal(int(file.Fd())) {
		out = t.In // A question in a log would wait unseen.
	}
	if secret && interactive {
		restore, err := hideTyping(int(t.In.Fd()))
		if err != nil {
			return "", err
		}
		defer restore()
	}
	text := prompt
	if _, err := io.WriteString(out, text); err != nil {
		out = t.Out
		fmt.Fprint(out, text)
	}
	answer, err := readUntil(interrupts, t.In)
	if t.interrupted = errors.Is(err, ErrInterrupted); secret || !interactive || err != nil {
		fmt.Fprintln(out)
	}
	return answer, err
}

func hideTyping(fd int) (restore func(), err error) {
	before, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return nil, err
	}
	hidden := *before
	hidden.Lflag = hidden.Lflag&^unix.ECHO | unix.ICANON | unix.ISIG
	hidden.Iflag |= unix.ICRNL
	// If that fails, nothing more can be done for the terminal.
	restore = func() { _ = unix.IoctlSetTermios(fd, setModes, before) }
	return restore, unix.IoctlSetTermios(fd, setModes, &hidden)
}

// readUntil gives up its read on a signal, so that the caller can put the terminal right and end in order.
func readUntil(interrupts <-chan os.Signal, in io.Reader) (string, error) {
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = readLine(in)
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-interrupts:
		return "", ErrInterrupted
	}
}

// readLine reads byte by byte, so that the next question finds its own answer still unread.
func readLine(in io.Reader) (string, error) {
	var line []byte
	for next := make([]byte, 1); ; {
		_, err := io.ReadFull(in, next)
		switch {
		case err == nil && next[0] != '\n':
			line = append(line, next[0])
		case err == nil, errors.Is(err, io.EOF) && len(line) > 0:
			return strings.TrimSuffix(string(line), "\r"), nil
		default:
			return "", err
		}
	}
}
