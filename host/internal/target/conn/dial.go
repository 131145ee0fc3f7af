package conn

import (
	"errors"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/conn/connector"
)

// dial logs in. After a failure it tries again so many times, and in any case until the given moment.
func (l *link) dial(retries int, until time.Time) error {
	var starved, pause time.Duration
	for {
		if err := l.reserveFile(); err != nil {
			return err
		}
		connection, err := l.Dialer.Dial(l.ctx, l.pool.shared, l.Endpoint)
		if err == nil {
			l.setFiles(connection.Files)
			l.connection = connection
			l.noteHeard()
			return nil
		}
		l.setFiles(0)
		_, isSetup := errors.AsType[connector.SetupError](err)
		wait := pause
		switch {
		case connector.OutOfFiles(err) && starved < 30*l.Timeout:
			wait = 0
			if !l.pool.closeIdle() {
				wait = 50 * time.Millisecond
			}
			starved += wait
		case isSetup:
			return err
		case connector.IsFinal(err):
			return &UnreachableError{Err: err}
		case time.Now().Before(until):
			wait = time.Second
		case retries <= 0:
			return &UnreachableError{Err: err}
		default:
			retries, pause = retries-1, min(2*pause+time.Second, 30*time.Second)
		}
		if err := sleep(l.ctx, wait); err != nil {
			return err
		}
	}
}
