package conn

import "context"

// Login makes sure that there is a connection, so that the first operation need not wait for one. Its errors are
// those of Do.
func (t *Target) Login(ctx context.Context) error {
	if t.Local() {
		return nil
	}
	l, err := t.acquire(ctx, false)
	if err != nil {
		return t.markUnknown(err)
	}
	l.release()
	return nil
}
