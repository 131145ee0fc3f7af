package conn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
	"github.com/playwarden/playwarden/host/internal/target/conn/connector"
	"github.com/playwarden/playwarden/internal/printable"
)

// agent is a running agent. Its session and client are set if start succeeded.
type agent struct {
	link    *link
	launch  launch
	start   sharedWork
	session *session
	client  *protocol.Client
	// users is guarded by the pool's mutex.
	users int

	startedAt  time.Time
	startedFor *task
	// checkedFor is the last task for which the agent has checked that it is up to date.
	checkedFor atomic.Pointer[task]
	// timeLimited says that the become method will end the agent after a time.
	timeLimited atomic.Bool
	askingLimit sync.Once
	// scratch is its private folder, once it has been asked for that.
	scratch atomic.Pointer[string]
}

func (a *agent) running() bool { return a.start.finished() && a.start.err == nil }

// errDamaged says that the agent that was found on the target does not work.
var errDamaged = errors.New("the cached agent is damaged")

func (a *agent) boot() error {
	l, how := a.link, a.launch
	err := a.try(true)
	if errors.Is(err, errDamaged) {
		l.pool.options.Log.Warn("replacing a damaged agent", "host", l.Host)
		err = a.try(false)
	}
	if err != nil {
		return err
	}
	l.pool.options.Log.Debug("agent started", "host", l.Host, "become_user", how.become.User)
	a.client = protocol.NewClient(a.session.out, a.session.Stdin)
	return nil
}

func (a *agent) try(useCache bool) error {
	l, how := a.link, a.launch
	b := bootstrap{launch: how, programs: l.pool.programs[how.web](), user: l.connection.User, useCache: useCache}
	s, err := l.open(l.ctx, how.become, script{text: b.script, shell: how.posixShell(), dir: how.dir, fallback: connector.BinaryTerminal, keepErrors: 1 << 10})
	if err != nil {
		return err
	}
	// A link may outlast many agents, and must not hold on to those that have ended.
	hangUp := s.HangUp
	forget := context.AfterFunc(l.ctx, hangUp)
	s.HangUp = func() {
		forget()
		hangUp()
	}
	cached, err := b.converse(l, s)
	if err == nil {
		s.clock.Stop()
		a.session = s
		if b.timeLimited {
			a.timeLimited.Store(true)
		}
		return nil
	}
	if !errors.Is(err, errEnded) {
		s.HangUp()
	}
	said := s.finish()
	switch {
	case l.connection.Err() != nil:
		return l.lost(err)
	case cached:
		return errDamaged
	case errors.Is(err, errEnded):
		return &UnreachableError{Err: fmt.Errorf("could not start the agent over %s; it needs room in a folder that allows programs, "+
			"among %s (see remote_tmp): %s", l.name(), strings.Join(how.places(), ", "), said)}
	}
	return err
}

// converse answers the bootstrap script until the agent greets. It reports whether a cached agent was tried.
func (b *bootstrap) converse(l *link, s *session) (cached bool, err error) {
	for range len(b.places()) + 3 {
		line, err := s.next(s.out, false)
		if err != nil {
			return cached, err
		}
		switch word, rest, _ := strings.Cut(line, " "); word {
		case "platform":
			return false, fmt.Errorf("there is no agent for the platform %q, so only raw works there", printable.Line(rest))
		case "limited":
			b.timeLimited = true
		case "cached":
			cached = true
		case "send":
			l.pool.options.Log.Debug("uploading the agent", "host", l.Host)
			if err := b.upload(s, rest); err != nil {
				return false, err
			}
		default:
			if slices.ContainsFunc(b.programs, func(p *program) bool { return p.greeting == line }) {
				return cached, nil
			}
			return cached, fmt.Errorf("the agent on the target is not the one that was sent: it says %q", printable.Line(line))
		}
	}
	return cached, errors.New("the target keeps asking for the agent")
}

// uploadPart is how much of the agent is sent before the target asks for more. sshd copies all that it has not yet
// passed on each time that it gets a packet, so sending everything at once costs it more than the unpacking does.
const uploadPart = 400 << 10

func (b *bootstrap) upload(s *session, request string) error {
	name, filter, _ := strings.Cut(request, " ")
	filter, _, _ = strings.Cut(filter, " ")
	i := slices.IndexFunc(b.programs, func(p *program) bool { return p.name == name })
	if i < 0 || b.programs[i].packed[filter] == nil {
		return fmt.Errorf("the target asks for the unknown agent %q", printable.Line(request))
	}
	packed, err := b.programs[i].packed[filter]()
	if err != nil {
		return err
	}
	s.clock.Reset(10 * time.Minute) // The line may be slow. Keep-alives notice one that is dead.
	head := fmt.Appendln(nil, b.programs[i].size)
	for part := range slices.Chunk(packed, uploadPart) {
		for _, data := range [][]byte{fmt.Appendln(head, len(part)), part} {
			if _, err := s.Stdin.Write(data); err != nil {
				return errEnded
			}
		}
		head = nil
		if answer, err := s.next(s.out, false); err != nil || answer != "more" {
			return cmp.Or(err, errors.New("the target's shell could not take the agent; it needs the program head"))
		}
	}
	if _, err := fmt.Fprintln(s.Stdin, 0); err != nil {
		return errEnded
	}
	return nil
}

// exitReason says why an agent is of no more use.
func (a *agent) exitReason(err error) error {
	if errors.Is(err, protocol.ErrMalformed) {
		return err
	}
	select {
	case <-a.session.errorsDone:
		if said := printable.Line(string(a.session.errors.Bytes())); said != "" {
			return fmt.Errorf("the agent ended: %s", said)
		}
	case <-time.After(time.Second):
	}
	return errors.New("the agent ended")
}
