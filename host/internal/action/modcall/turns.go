package modcall

import (
	"context"
	"path"
	"sync"

	"github.com/playwarden/playwarden/abi"
)

// turns makes calls that change the same thing on one target run one after another. Hosts that delegate an edit of one
// file would otherwise all read it before any has written, and only one edit would last.
type turns struct {
	mu     sync.Mutex
	queues map[subject]*queue
}

// subject is a file by its path, or else whatever one module looks after, such as a crontab.
type subject struct {
	target       any
	file, module string
}

type queue struct {
	turn  chan struct{}
	users int
}

// subject returns what a call changes, if that can be told. A module that shows diffs edits something.
func (s *session) subject() (subject, bool) {
	spec := s.Plugin.Spec
	if s.Check || !s.Plugin.Allowed(abi.CapWrite) && !spec.Module.DiffMode {
		return subject{}, false
	}
	for _, option := range []string{"dest", "path"} {
		if file, ok := s.valid.Args.Value(option).(string); ok {
			return subject{target: s.Target.Key(), file: path.Clean(file)}, true
		}
	}
	return subject{target: s.Target.Key(), module: spec.Name}, spec.Module.DiffMode
}

// take waits for a subject's turn, and returns the function that ends it.
func (t *turns) take(ctx context.Context, of subject) (end func(), err error) {
	t.mu.Lock()
	q := t.queues[of]
	if q == nil {
		if t.queues == nil {
			t.queues = map[subject]*queue{}
		}
		q = &queue{turn: make(chan struct{}, 1)}
		t.queues[of] = q
	}
	q.users++
	t.mu.Unlock()

	leave := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if q.users--; q.users == 0 {
			delete(t.queues, of)
		}
	}
	select {
	case q.turn <- struct{}{}:
		return func() { <-q.turn; leave() }, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}
