package conn

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn/connector"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// raw runs a command line without the agent.
func (t *Target) raw(ctx context.Context, op *abi.Raw, watch ops.Watcher) (abi.Reply, error) {
	t.pool.noteActivity(false)
	l, err := t.acquireTested(ctx)
	if err != nil {
		return abi.Reply{}, err
	}
	defer l.release()
	t.task.touched.Store(true) // The command may start even if word of that is lost.
	exit := &abi.Exit{Start: time.Now().UnixNano()}
	var relay *ops.Relay
	if op.Live {
		relay = ops.NewRelay(ctx, watch)
		defer relay.Close()
	}
	s, err := t.startRaw(ctx, l, op, relay)
	if err != nil {
		return abi.Reply{}, err
	}
	defer s.HangUp()
	stopped := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(stopped)
		s.Terminate() // The outputs are read meanwhile, or a command that cleans up would get SIGPIPE.
		s.Kill()
	})
	defer spare()

	stdout := limitedBuffer{limit: ops.MaxData + 1, relay: relay, stream: abi.Stdout}
	_, _ = s.out.WriteTo(&stdout) // Wait tells an end from a loss.
	<-s.errorsDone
	exit.Stdout, exit.Stderr = stdout.Bytes(), s.errors.Bytes()
	if ctx.Err() == nil {
		exit.Code, err = s.Wait()
	} else {
		<-stopped
		s.killAndWait()
	}
	exit.End = time.Now().UnixNano()
	switch {
	case ctx.Err() != nil:
		return abi.Reply{}, ctx.Err()
	case err != nil:
		return abi.Reply{}, l.lost(err)
	}
	t.pool.noteActivity(false)
	l.noteHeard()
	if len(exit.Stdout) > ops.MaxData || len(exit.Stderr) > ops.MaxData {
		return abi.Reply{Error: ops.ErrTooMuchOutput}, nil
	}
	return abi.Reply{Exit: exit}, nil
}

func (t *Target) startRaw(ctx context.Context, l *link, op *abi.Raw, relay *ops.Relay) (s *session, err error) {
	sc := script{
		text: func(string) string { return op.Command }, shell: cmp.Or(op.Executable, t.launch.shell),
		dir: cmp.Or(t.dir, t.launch.dir), fallback: connector.TextTerminal, keepErrors: ops.MaxData + 1, relay: relay,
	}
	if t.rawOnTerminal {
		sc.terminal = connector.TextTerminal
	}
	if t.launch.become.Active() {
		s, err = l.open(ctx, t.launch.become, sc)
		if err == nil {
			s.clock.Stop()
		}
	} else {
		s, err = l.openPlain(ctx, sc, op)
	}
	if err == nil && s.terminal == connector.NoTerminal {
		s.Stdin.Close()
	}
	return s, err
}

// openPlain passes a command on untouched, since what reads it may be no shell at all, such as a router's.
func (l *link) openPlain(ctx context.Context, sc script, op *abi.Raw) (*session, error) {
	line := op.Command
	if op.Executable != "" || l.Local {
		line = sc.shell + " -c " + shellwords.Quote(line)
	}
	proc, err := l.start(ctx, connector.Command{Line: line, Terminal: sc.terminal, Dir: sc.dir})
	if err != nil {
		return nil, err
	}
	s := newSession(proc, sc)
	go func() {
		defer close(s.errorsDone)
		_, _ = io.Copy(&s.errors, proc.Stderr)
	}()
	return s, nil
}
