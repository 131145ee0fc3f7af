// Package terminal asks the operator questions, one at a time.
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

	"golang.org/x/term"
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

	mu sync.Mutex
}

// Interactive reports whether somebody is there to answer.
func (t *Terminal) Interactive() bool {
	return t != nil && t.In != nil && term.IsTerminal(int(t.In.Fd()))
}

// Ask shows a prompt and returns one line of input. It returns io.EOF if there is none.
func (t *Terminal) Ask(prompt string) (string, error) { return t.ask(prompt, false) }

// AskSecret is Ask without echo.
func (t *Terminal) AskSecret(prompt string) (string, error) { return t.ask(prompt, true) }

func (t *Terminal) ask(prompt string, secret bool) (string, error) {
	if t == nil || t.In == nil {
		return "", io.EOF
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Before != nil {
		t.Before()
	}
	fmt.Fprint(t.Out, prompt)
	read := func() (string, error) { return readLine(t.In) }
	if secret || !t.Interactive() {
		defer fmt.Fprintln(t.Out)
	}
	if fd := int(t.In.Fd()); secret && t.Interactive() {
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer term.Restore(fd, state) //nolint:errcheck // Nothing more can be done for the terminal.
		read = func() (string, error) {
			answer, err := term.ReadPassword(fd)
			return string(answer), err
		}
	}
	return untilInterrupted(read)
}

// untilInterrupted gives up a read on Ctrl-C, so that the caller can put the terminal right and end in order.
func untilInterrupted(read func() (string, error)) (string, error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupts)
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = read()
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
