package conn

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/agent/startup"
)

// Ansible starts a shell and becomes a user anew for each task, whereas an agent stays. This file keeps that from
// showing when a playbook changes what an agent was started with.

// errStale says that an agent did nothing, because a new one would differ.
var errStale = errors.New("the agent is out of date")

// origin returns what has the agent check that it is up to date, if this is the task's first batch for it. Later
// ones are not checked: a module that has just changed sudoers must be able to finish.
func (a *agent) origin(user *task) *startup.Origin {
	if previous := a.checkedFor.Swap(user); previous == user {
		return nil
	}
	return &startup.Origin{
		LoginUser: a.link.connection.User, Become: a.launch.become.Active(),
		Profile: a.launch.become.MayLogIn() || strings.Contains(a.launch.posixShell(), " "),
	}
}

// retireIfStale returns errStale if an agent has refused a batch for being out of date.
func (a *agent) retireIfStale(first abi.Reply) error {
	if first.Error == nil || first.Error.Code != ops.CodeStale {
		return nil
	}
	l := a.link
	l.pool.options.Log.Debug("replacing an agent that is out of date", "host", l.Host, "become_user", a.launch.become.User)
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.retireAgentLocked(a)
	clear(l.timeLimited) // sudoers may be what has changed.
	if startup.Change(first.Error.Message) == startup.Login {
		l.accountChanged = true
	}
	return errStale
}

// noteTaskLocked records how long the link was idle before a task.
func (l *link) noteTaskLocked(user *task) {
	if l.lastTask == user {
		return
	}
	l.lastTask, l.idleBefore = user, 0
	if l.users == 0 {
		l.idleBefore = time.Since(time.Unix(0, l.lastHeard.Load()))
	}
}

// outdatedLocked reports whether Ansible would have logged in again by now, and that login would differ. While
// Ansible keeps its login, so do we: a play that locks its own user out must be able to finish.
func (l *link) outdatedLocked() bool {
	if !l.login.finished() || l.idleBefore < l.connection.Persist {
		return false
	}
	return l.accountChanged || l.connection.Outdated != nil && l.connection.Outdated()
}

// An idle agent is a process of its become user, which Ansible would not have. usermod and userdel refuse a user who
// has one, and pgrep and umount see it. Any of root's programs may hide those, so such agents make way for them.

// noteAgentLocked records the agent of a become user other than root. They are listed by machine, since another
// login user's root is root too.
func (p *Pool) noteAgentLocked(a *agent) {
	if b := a.launch.become; b.Active() && !b.IsRoot() {
		others := slices.DeleteFunc(p.userAgents[a.link.machine()], (*agent).retiredLocked)
		p.userAgents[a.link.machine()] = append(others, a)
	}
}

func (a *agent) retiredLocked() bool { return a.link.agents[a.launch] != a || a.link.ctx.Err() != nil }

var becomePrograms = regexp.MustCompile(`\b(sudo|su|doas|run0|pkexec)\b`)

// mayRunAsRoot reports whether an operation may start a program as root.
func (t *Target) mayRunAsRoot(op abi.Op) bool {
	var words []string
	switch {
	case op.Exec != nil:
		words = op.Exec.Argv
	case op.Raw != nil:
		words = []string{op.Raw.Command}
	default:
		return false
	}
	b := t.launch.become
	// A login user who has no name here may be root.
	isRoot := b.IsRoot() || !b.Active() && slices.Contains([]string{"root", "0", ""}, t.slot.User)
	return isRoot || slices.ContainsFunc(words, becomePrograms.MatchString)
}

// dismissUserAgents stops other users' idle agents before a program of root's, and waits until they have gone.
func (t *Target) dismissUserAgents(list []abi.Op) {
	p := t.pool
	var idle []*agent
	p.mu.Lock()
	if all := p.userAgents[t.slot.machine()]; len(all) > 0 && slices.ContainsFunc(list, t.mayRunAsRoot) {
		for _, a := range all {
			if !a.retiredLocked() && a.users == 0 && a.running() && a.launch != t.launch {
				idle = append(idle, a)
				delete(a.link.agents, a.launch)
				clear(a.link.timeLimited) // The program may change sudoers, and no agent is left to notice.
			}
		}
		p.userAgents[t.slot.machine()] = slices.DeleteFunc(all, (*agent).retiredLocked)
	}
	p.mu.Unlock()
	for _, a := range idle {
		go a.client.Quit() // It blocks on a connection that has stalled.
	}
	for _, a := range idle {
		select {
		case <-a.client.Done():
		case <-time.After(t.slot.Timeout):
		}
		a.session.HangUp()
	}
}
