package conn

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn/become"
	"github.com/playwarden/playwarden/host/internal/target/conn/connector"
	"github.com/playwarden/playwarden/internal/printable"
)

// session is a script that runs on the target, as the become user if there is one. The script speaks in lines that
// hold a random mark. Whatever else comes is the chatter of the login shell or of the become command, which may
// include a request for the password.
type session struct {
	*connector.Process
	become     become.Become
	mark       string
	onlyPrompt *string
	suspect    bool
	terminal   connector.Terminal
	out        *bufio.Reader
	// errors is what came on stderr after its mark. It is complete once errorsDone is closed.
	errors     limitedBuffer
	errorsDone chan struct{}
	// clock stops a session that takes too long to start.
	clock *time.Timer

	mu      sync.Mutex
	chatter tail
	// answered is the prompt that was given the password, if one was.
	answered string
	failure  error
}

// script is what a session runs.
type script struct {
	// text returns shell code, given the mark.
	text func(mark string) string
	// loginPrelude, if set, is shell code that calls the become command itself. It and the text run as the login user.
	loginPrelude string
	// onlyPrompt, if set, is the one prompt that gets the password. Any other ends the session with errOtherPrompt.
	onlyPrompt *string
	shell      string
	dir        string
	// terminal is what the script wants, and fallback what it gets if the become command insists on a terminal.
	terminal, fallback connector.Terminal
	// keepErrors is how many bytes of stderr to keep.
	keepErrors int
	// relay, if set, gets a copy of them.
	relay *ops.Relay
}

var (
	errEnded       = errors.New("the script ended")
	errOtherPrompt = errors.New("another password is asked for")
)

func newSession(proc *connector.Process, sc script) *session {
	s := &session{Process: proc, onlyPrompt: sc.onlyPrompt, terminal: sc.terminal, out: bufio.NewReader(proc.Stdout), errorsDone: make(chan struct{})}
	s.errors = limitedBuffer{limit: sc.keepErrors, relay: sc.relay, stream: abi.Stderr}
	return s
}

// open starts a script, and returns once it runs as the right user. Its clock is still ticking then.
func (l *link) open(ctx context.Context, b become.Become, sc script) (*session, error) {
	mark := rand.Text()[:16]
	if !l.connection.HasTerminals {
		sc.terminal, sc.fallback = connector.NoTerminal, connector.NoTerminal
	}
	if b.NeedsTerminal() && sc.terminal == connector.NoTerminal {
		sc.terminal = sc.fallback
	}
	announce := "echo " + mark + "; "
	if sc.terminal == connector.NoTerminal {
		announce += "echo " + mark + " >&2; "
	}
	runAs := b
	if sc.loginPrelude != "" {
		runAs = become.Become{}
	}
	line, err := runAs.Command(sc.shell, sc.loginPrelude+announce+sc.text(mark))
	if err != nil {
		return nil, err
	}
	proc, err := l.start(ctx, connector.Command{Line: line, Terminal: sc.terminal, Dir: sc.dir, KeepOperatorsTerminal: b.KeepsOperatorsTerminal()})
	if err != nil {
		return nil, err
	}
	s := newSession(proc, sc)
	s.become, s.mark, s.suspect = b, mark, l.connection.Suspect
	patience := 2*l.Timeout + 5*time.Second // A wrong password alone costs some seconds.
	s.clock = time.AfterFunc(patience, func() { s.fail(s.tooSlow(l)) })
	defer context.AfterFunc(ctx, func() { s.fail(ctx.Err()) })()
	go s.readErrors()

	_, err = s.next(s.out, true)
	if err == nil {
		return s, nil
	}
	said := s.finish()
	switch {
	case !errors.Is(err, errEnded):
		return nil, err
	case l.connection.Err() != nil:
		return nil, l.lost(err)
	case !b.Active():
		return nil, &UnreachableError{Err: fmt.Errorf("%s gives no POSIX shell, so only raw can work: %s", l.name(), said)}
	case sc.terminal == connector.NoTerminal && sc.fallback != sc.terminal && become.WantsTerminal(said):
		sc.terminal = sc.fallback
		return l.open(ctx, b, sc)
	}
	return nil, b.Explain(said, s.answeredPrompt() != "")
}

func (s *session) tooSlow(l *link) error {
	if s.become.Active() {
		return fmt.Errorf("timed out becoming %s with %s: %s", s.become.User, s.become.Name(), s.said())
	}
	return &UnreachableError{Err: fmt.Errorf("timed out waiting for the shell on %s: %s", l.name(), s.said())}
}

func (s *session) readErrors() {
	defer close(s.errorsDone)
	in := bufio.NewReaderSize(s.Stderr, 512)
	if _, err := s.next(in, true); err == nil {
		_, _ = in.WriteTo(&s.errors) // However it ends, there is no more to read.
	}
}

// next returns what follows the mark on the next line that has it. With prompts, it answers for the password.
func (s *session) next(in *bufio.Reader, prompts bool) (string, error) {
	const maxLine, maxChatter = 4 << 10, 16 << 20
	var line []byte
	for range maxChatter {
		c, err := in.ReadByte()
		if err != nil {
			s.note(line)
			s.mu.Lock()
			defer s.mu.Unlock()
			return "", cmp.Or(s.failure, errEnded)
		}
		line = append(line, c)
		switch {
		case c == '\n':
			chatter, rest, marked := bytes.Cut(line, []byte(s.mark))
			s.note(chatter)
			if marked {
				return string(bytes.TrimSpace(rest)), nil
			}
			line = line[:0]
		case len(line) == maxLine:
			line = append(line[:0], line[maxLine/2:]...)
		case prompts && in.Buffered() == 0 && s.become.IsPrompt(string(line)):
			s.answer(string(bytes.TrimSpace(line)))
			line = line[:0]
		}
	}
	return "", errors.New("the target's shell does not stop printing")
}

func (s *session) answeredPrompt() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answered
}

func (s *session) answer(prompt string) {
	s.mu.Lock()
	again := s.answered != ""
	s.answered = prompt
	s.mu.Unlock()
	switch {
	case s.onlyPrompt != nil && prompt != *s.onlyPrompt:
		s.fail(errOtherPrompt)
	case s.become.Password == "":
		s.fail(s.become.MissingPassword())
	case s.suspect:
		s.fail(fmt.Errorf("could not become %s: %w", s.become.User, connector.ErrSuspect))
	case again:
		s.fail(s.become.WrongPassword())
	default:
		_, _ = io.WriteString(s.Stdin, s.become.Password+"\n") // A command that has gone is noticed by its reader.
	}
}

func (s *session) note(chatter []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chatter.add(chatter)
}

// fail stops the session, and has its reader return err.
func (s *session) fail(err error) {
	s.mu.Lock()
	s.failure = cmp.Or(s.failure, err)
	s.mu.Unlock()
	s.Kill()
}

// finish ends a session whose output has ended, and returns what it printed.
func (s *session) finish() string {
	s.clock.Stop()
	select {
	case <-s.errorsDone:
		s.note(s.errors.Bytes())
	case <-time.After(time.Second):
	}
	s.HangUp()
	return s.said()
}

// said returns the end of the chatter, for a message.
func (s *session) said() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := string(s.chatter)
	if s.become.Password != "" {
		text = strings.ReplaceAll(text, s.become.Password, "********") // A terminal may have echoed it.
	}
	return cmp.Or(printable.Line(text), "it printed nothing")
}
