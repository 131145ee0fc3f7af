package value

import "sync"

// later is a map's value that is worked out when it is read. It never leaves this package.
type later struct {
	get func() any
	// contents, if set, gives the value for measuring, which needs no index. raw is what IsRaw says of the value.
	contents func() any
	raw      bool
}

// SetLater stores a final value that compute makes only if it is read, and then once.
func (m *Map) SetLater(key string, compute func() any) {
	m.set(key, &later{get: sync.OnceValue(compute)})
}

// get returns the entry's value. Only what copies an entry or measures it may read the field instead.
func (e *entry) get() any {
	if pending, isLater := e.stored.(*later); isLater {
		return pending.get()
	}
	return e.stored
}
