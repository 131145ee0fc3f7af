package conn

import (
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// Ansible becomes a user anew for each task, whereas an agent stays. This file keeps that from showing when a
// playbook changes the user's account.

// errStale says that an agent did nothing, because a new one would have other groups, limits or variables.
var errStale = errors.New("the become user's account has changed")

// retireAgent has the next task start a new agent. The old one stops when its last user releases it.
func (l *link) retireAgent(a *agent) {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if l.agents[a.launch] == a {
		delete(l.agents, a.launch)
	}
}

// accountTools refuse to work on a user who has a process.
var accountTools = regexp.MustCompile(`usermod|userdel|deluser`)

func needsIdleUser(op abi.Op) bool {
	return op.Exec != nil && slices.ContainsFunc(op.Exec.Argv, accountTools.MatchString)
}

// dismissAgents stops the idle agents of become users other than root, and waits until they have gone.
func (p *Pool) dismissAgents(s *slot) {
	var idle []*agent
	p.mu.Lock()
	if l := s.link; l != nil {
		for how, a := range l.agents {
			if user := how.become.user; user != "" && user != "root" && a.users == 0 && a.running() {
				idle = append(idle, a)
				delete(l.agents, how)
			}
		}
	}
	p.mu.Unlock()
	for _, a := range idle {
		a.client.Quit()
		select {
		case <-a.client.Done():
		case <-time.After(s.timeout):
		}
		a.session.hangUp()
	}
}
