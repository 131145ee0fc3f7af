package conn

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// sudoers may end any command after a time. To sudo an agent is one command, so under such a limit each task gets an
// agent of its own, and with it the whole of the time, as in Ansible. Root's agent learns of a limit as it starts.
// For another user that takes a further sudo, which is put off until an agent is about to serve a second task.

// youngAgent is the age up to which an agent is used again without asking. The shortest limit is a second.
const youngAgent = 250 * time.Millisecond

// timeLimitPrelude returns shell code for root's bootstrap script.
func (b *bootstrap) timeLimitPrelude(mark string) string {
	test := b.become.TimeLimitTest()
	if test == "" || !b.become.IsRoot() {
		return ""
	}
	return "if " + test + "; then echo " + mark + " limited; fi; "
}

// learnTimeLimit finds out whether an agent runs under a time limit, unless that is known.
func (a *agent) learnTimeLimit(ctx context.Context) {
	b := a.launch.become
	if !b.Active() || b.IsRoot() || a.timeLimited.Load() {
		return
	}
	a.askingLimit.Do(func() {
		l := a.link
		l.pool.mu.Lock()
		limited, known := l.timeLimited[b]
		l.pool.mu.Unlock()
		if !known {
			limited = a.askTimeLimit(ctx)
			l.pool.mu.Lock()
			l.timeLimited[b] = limited
			l.pool.mu.Unlock()
		}
		a.timeLimited.Store(limited)
	})
}

// askTimeLimit assumes a limit if listing the rules needs another password than running a command does. A wrong one
// would count towards locking the account, and so may each prompt that is left unanswered.
func (a *agent) askTimeLimit(ctx context.Context) bool {
	test := a.launch.become.TimeLimitTest()
	if test == "" {
		return false
	}
	if a.link.rulesHidden.Load() {
		return true
	}
	s, err := a.link.open(ctx, a.launch.become, script{
		loginPrelude: "pw_limit=none; if " + test + "; then pw_limit=limited; fi; ",
		text:         func(mark string) string { return "echo " + mark + " ${pw_limit}" },
		onlyPrompt:   new(a.session.answeredPrompt()),
		shell:        a.launch.posixShell(), terminal: a.session.terminal, fallback: a.session.terminal,
	})
	if errors.Is(err, errOtherPrompt) {
		a.link.rulesHidden.Store(true)
		return true
	}
	if err != nil {
		return false
	}
	answer, _ := s.next(s.out, false)
	s.finish()
	return answer == "limited"
}

// mayHaveTimedOut returns a reason to fail the task if the become method may have ended the agent, and otherwise nil.
func (a *agent) mayHaveTimedOut(ctx context.Context) error {
	if a.link.connection.Err() != nil || time.Since(a.startedAt) < time.Second {
		return nil
	}
	a.learnTimeLimit(ctx)
	if !a.timeLimited.Load() {
		return nil
	}
	return fmt.Errorf("the task was ended after %s, probably by the time limit of %s; %s",
		time.Since(a.startedAt).Round(time.Second), a.launch.become.Name(), UnknownOutcome)
}
