package undo

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// reloadSSHD has the server read its restored configuration, unless that is one that it would not start with.
const reloadSSHD = `PATH=$PATH:/usr/sbin:/sbin
sshd -t && { systemctl reload ssh || systemctl reload sshd || kill -HUP "$(cat /var/run/sshd.pid)"; }`

// keepLoginsWorking guards against a lock-out. A running sshd keeps the configuration that the run gave it, and refuses
// all keys once a file that this names is gone, such as that of RevokedKeys. Only the connection that is still open
// can mend that, so this is the one time that undo touches a service unasked.
func (m *machine) keepLoginsWorking(ctx context.Context) error {
	at := slices.IndexFunc(m.steps, func(s *step) bool {
		return slices.ContainsFunc(s.Entries, func(e *entry) bool { return strings.HasPrefix(e.path(), "/etc/ssh/") && m.result.Restored[e.path()] })
	})
	if at < 0 || m.targets[m.steps[at].Way].Local() {
		return nil
	}
	s := m.steps[at]
	refused := m.TryLogin(ctx, s.way.Way)
	if refused == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	replies, err := m.targets[s.Way].Do(ctx, conn.Batch{Ops: []abi.Op{{Exec: &abi.Exec{Argv: []string{"/bin/sh", "-c", reloadSSHD}}}}})
	switch {
	case err != nil:
	case replies[0].Error != nil:
		err = replies[0].Error
	case replies[0].Exit.Code != 0:
		err = fmt.Errorf("exit code %d: %s", replies[0].Exit.Code, bytes.TrimSpace(replies[0].Exit.Stderr))
	}
	if err != nil {
		return fmt.Errorf("new logins are refused (%s), and sshd could not be reloaded: %w", refused.Error(), err)
	}
	m.result.ReloadedSSHD = true
	return m.awaitLogin(ctx, s.way.Way)
}

// awaitLogin gives a server that has been reloaded the time to listen again.
func (m *machine) awaitLogin(ctx context.Context, way conn.Way) (err error) {
	for _, pause := range []time.Duration{time.Second / 4, 2 * time.Second} {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
		if err = m.TryLogin(ctx, way); err == nil {
			return nil
		}
	}
	return fmt.Errorf("the restored configuration does not let this user in: %w", err)
}
