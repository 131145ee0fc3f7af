package conn

import (
	"context"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// stopGrace is how long a target is given to confirm that what was cancelled has been killed.
const stopGrace = 2 * time.Second

// awaitKills ends the agents on which a call was cancelled, and waits for them. An agent exits only when it has
// stopped its programs, so only those that are never killed are still at work when the operator gets the prompt back.
func (p *Pool) awaitKills() {
	late, cancel := context.WithTimeout(context.Background(), ops.Grace+stopGrace)
	defer cancel()
	for a := range p.cancelled.Range {
		go a.(*agent).client.Quit() // It blocks on a connection that has stalled.
	}
	for a := range p.cancelled.Range {
		select {
		case <-a.(*agent).client.Done():
		case <-late.Done():
		}
	}
}

// killAndWait kills a command, and sees that through: closing the connection would overtake the signals.
func (s *session) killAndWait() {
	s.Kill()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = s.Wait()
	}()
	select {
	case <-ended:
	case <-time.After(stopGrace):
	}
}
