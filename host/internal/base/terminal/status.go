package terminal

import (
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	// firstStatus keeps the line out of runs that are over at once.
	firstStatus = 400 * time.Millisecond
	statusEvery = 200 * time.Millisecond

	// The cursor rests at the line's start. Erasing from there down also takes the rows that the line has spread to,
	// in a window that has become narrower. The row goes first, since at the top tmux would save it to its history.
	eraseStatus = "\r\x1b[K\x1b[J"
	// With wrapping off, a line that is wider than was reckoned still takes one row.
	beforeStatus, afterStatus = "\x1b[?7l", "\x1b[?7h\r"
)

// statusLine is a line that stays under the output, and is taken away for each write and each question.
type statusLine struct {
	mu sync.Mutex
	// screen is nil while there is no status line.
	screen  *os.File
	compose func(width int) string
	color   bool
	timer   *time.Timer
	// modes are the terminal's, when no program has changed them.
	modes *term.State

	// text is what to draw. shown says that it is on the screen.
	text  string
	shown bool
	// midLine says that output has left a line unfinished, and asking that a question is open.
	midLine, asking bool
}

// ShowStatus keeps a line under the output until HideStatus. It reports false, and does nothing, unless screen is a
// terminal. Meanwhile all output must pass through Guard. Compose is asked for the line a few times a second.
func (t *Terminal) ShowStatus(screen io.Writer, color bool, compose func(width int) string) bool {
	file, ok := screen.(*os.File)
	if t == nil || !ok || !term.IsTerminal(int(file.Fd())) {
		return false
	}
	s := &t.status
	s.mu.Lock()
	defer s.mu.Unlock()
	s.screen, s.color, s.compose = file, color, compose
	s.timer = time.AfterFunc(firstStatus, s.refresh)
	return true
}

// HideStatus takes the status line away for good, if there is one.
func (t *Terminal) HideStatus() {
	if t == nil {
		return
	}
	s := &t.status
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.screen != nil {
		s.timer.Stop()
		s.erase()
		s.screen, s.text = nil, ""
	}
}

// Guard returns a writer whose output goes above the status line.
func (t *Terminal) Guard(out io.Writer) io.Writer {
	if t == nil || out == nil {
		return out
	}
	return guarded{&t.status, out}
}

type guarded struct {
	*statusLine
	out io.Writer
}

func (g guarded) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.screen == nil || len(p) == 0 {
		return g.out.Write(p)
	}
	g.midLine = p[len(p)-1] != '\n'
	if g.shown && !g.midLine && g.out == io.Writer(g.screen) {
		// One write costs no more than the output's own, and does not flicker.
		if _, err := io.WriteString(g.out, eraseStatus+string(p)+g.text); err != nil {
			return 0, err
		}
		return len(p), nil
	}
	g.erase()
	defer g.draw()
	return g.out.Write(p)
}

// setAsking keeps the line away while a question is open.
func (s *statusLine) setAsking(asking bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	s.asking, s.midLine, s.text = asking, false, ""
}

func (s *statusLine) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.screen == nil {
		return
	}
	defer s.timer.Reset(statusEvery)
	switch {
	case s.asking:
	case s.inBackground():
		s.text, s.shown = "", false
	case s.borrowed():
		if s.text = ""; s.shown {
			s.put("\x1b[K") // What is left of the line, behind the other program's question.
			s.shown = false
		}
	default:
		if text := s.render(); text != s.text && s.shown {
			s.put(eraseStatus + text)
			s.text, s.shown = text, text != ""
		} else {
			s.text = text
			s.draw()
		}
	}
}

func (s *statusLine) inBackground() bool {
	group, err := unix.IoctlGetInt(int(s.screen.Fd()), unix.TIOCGPGRP)
	return err == nil && group != 0 && group != unix.Getpgrp()
}

// borrowed reports whether another program has changed the terminal's modes, as one does to ask for a password.
func (s *statusLine) borrowed() bool {
	modes, err := term.GetState(int(s.screen.Fd()))
	if s.modes == nil {
		s.modes = modes
	}
	return err != nil || *modes != *s.modes
}

func (s *statusLine) render() string {
	columns, _, err := term.GetSize(int(s.screen.Fd()))
	if err != nil || columns == 0 {
		columns = 80
	}
	room := columns - 1 // Some terminals move on when the last column is written.
	text := Shorten(oneLine.Replace(s.compose(room)), room)
	if text == "" {
		return ""
	}
	if s.color {
		text = "\x1b[7m" + text + "\x1b[0m"
	}
	return beforeStatus + text + afterStatus
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

func (s *statusLine) draw() {
	if !s.shown && !s.asking && !s.midLine && s.text != "" {
		s.put(s.text)
		s.shown = true
	}
}

func (s *statusLine) erase() {
	if s.shown {
		s.put(eraseStatus)
		s.shown = false
	}
}

// put ignores errors, since a run goes on when its terminal has gone.
func (s *statusLine) put(text string) { _, _ = s.screen.WriteString(text) }
