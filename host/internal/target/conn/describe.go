package conn

import "time"

// Description says how a target is reached, without any secret.
type Description struct {
	// User and Port are zero where they are not known.
	Host, User string
	Port       int
	Timeout    time.Duration
	// BecomeUser and BecomeMethod are empty if the login user acts.
	BecomeUser, BecomeMethod string
}

// Describe returns the target's resolved settings.
func (t *Target) Describe() Description {
	d := Description{Host: t.slot.Host, User: t.slot.User, Port: t.slot.Port, Timeout: t.slot.Timeout}
	if become := t.launch.become; become.Active() {
		d.BecomeUser, d.BecomeMethod = become.User, become.Name()
	}
	return d
}
