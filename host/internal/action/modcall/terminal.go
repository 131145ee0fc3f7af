package modcall

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

const (
	// typingDelay lets a program that has asked for a password turn off the echo, which discards what was typed.
	typingDelay = 50 * time.Millisecond
	// promptWindow is how much of the latest output is searched for a prompt.
	promptWindow = 256 << 10
)

// dialogue answers a program's prompts. The terminal's output is written to it.
type dialogue struct {
	prompts  []abi.Prompt
	patterns []*pyre.Regexp
	// used counts the answers that each prompt has had.
	used []int

	shown []byte
	// overflowed says that shown has lost its beginning.
	overflowed bool
	// answered is where the output begins that no prompt has matched.
	answered int
	// exhausted is the pattern of a prompt that had no answer left.
	exhausted string

	keyboard io.Writer
	// wound starts the timeout anew, and stop ends the program.
	wound func()
	stop  context.CancelCauseFunc
}

// converse runs a program on a terminal. Prompts are matched here, so that the agent needs no regular expressions.
func (s *callState) converse(ctx context.Context, op *abi.Exec) (abi.Reply, error) {
	d := &dialogue{prompts: op.Terminal.Prompts, used: make([]int, len(op.Terminal.Prompts)), wound: func() {}}
	for _, prompt := range d.prompts {
		pattern, err := pyre.Compile(prompt.Pattern, pyre.DotAll)
		if err != nil {
			return abi.Reply{}, fmt.Errorf("the prompt %q is not a regular expression: %w", prompt.Pattern, err)
		}
		d.patterns = append(d.patterns, pattern)
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if timeout := milliseconds(op.TimeoutMS); timeout > 0 {
		timer := time.AfterFunc(timeout, func() {
			stop(&abi.Error{Code: abi.CodeTimeout, Message: fmt.Sprintf("the program neither asked nor ended within %s", timeout)})
		})
		defer timer.Stop()
		d.wound = func() { timer.Reset(timeout) }
	}
	typed, keyboard := io.Pipe()
	context.AfterFunc(running, func() { keyboard.Close() })
	d.keyboard, d.stop = keyboard, stop

	exec := *op
	exec.TimeoutMS, exec.Terminal = 0, &abi.Terminal{Echo: op.Terminal.Echo}
	start := time.Now()
	reply, err := s.Target.Attach(running, conn.Attachment{
		Exec: &exec, Env: s.Env, Scopes: s.bounds.scopes, Wiring: ops.Terminal, In: typed, Out: d,
	})
	if refusal := s.outsideGrant([]abi.Reply{reply}); refusal != nil {
		return abi.Reply{}, refusal
	}
	if reason, stopped := errors.AsType[*abi.Error](context.Cause(running)); stopped {
		const terminated = -15
		_, zone := start.Zone()
		exit := &abi.Exit{Code: terminated, Start: start.UnixNano(), End: time.Now().UnixNano(), Zone: zone}
		reply, err = abi.Reply{Error: reason, Exit: exit, Path: d.exhausted}, nil
	}
	if d.overflowed && err == nil && reply.Error == nil {
		return abi.Reply{Error: ops.ErrTooMuchOutput}, nil
	}
	if reply.Exit != nil {
		reply.Exit.Stdout = d.shown
	}
	return reply, err
}

func (d *dialogue) Write(p []byte) (int, error) {
	if len(d.shown)+len(p) > ops.MaxData { // The program may finish its work, so its prompts are still answered.
		dropped := max(len(d.shown)-promptWindow, 0)
		d.shown, d.answered = slices.Delete(d.shown, 0, dropped), max(d.answered-dropped, 0)
		d.overflowed = true
	}
	d.shown = append(d.shown, p...)
	for {
		prompt, err := d.nextPrompt()
		if err == nil && prompt >= 0 {
			err = d.answer(prompt)
		}
		if err != nil {
			d.stop(opError(err))
		}
		if err != nil || prompt < 0 {
			return len(p), nil
		}
	}
}

// nextPrompt returns the prompt that matches earliest in the new output, or -1, and passes over that match.
func (d *dialogue) nextPrompt() (prompt int, err error) {
	d.answered = max(d.answered, len(d.shown)-promptWindow)
	text := string(d.shown[d.answered:])
	prompt = -1
	first, last := len(text), 0
	for i, pattern := range d.patterns {
		match, err := pattern.Search(text)
		if err != nil {
			return -1, err
		}
		if match == nil {
			continue
		}
		if start, end := match.Span(0); prompt < 0 || start < first {
			prompt, first, last = i, start, end
		}
	}
	if prompt >= 0 && last == 0 { // A pattern that matches nothing at all is answered once for each piece of output.
		if last = len(text); last == 0 {
			return -1, nil
		}
	}
	d.answered += last
	return prompt, nil
}

func (d *dialogue) answer(i int) error {
	prompt, turn := d.prompts[i], d.used[i]
	if prompt.Repeat {
		turn = min(turn, max(len(prompt.Answers)-1, 0))
	}
	if turn >= len(prompt.Answers) {
		d.exhausted = prompt.Pattern
		return &abi.Error{Code: abi.CodeRejected, Message: fmt.Sprintf("no answer is left for %q", prompt.Pattern)}
	}
	d.used[i]++
	time.Sleep(typingDelay)
	_, _ = io.Copy(d.keyboard, strings.NewReader(prompt.Answers[turn])) // It fails only once the program is stopped.
	d.wound()
	return nil
}
