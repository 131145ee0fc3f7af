package value

import "sync"

// later is a map's value that is worked out when it is first read. It never leaves this package.
type later struct{ get func() any }

// SetLater stores a final value that compute makes only if it is read, and then once.
func (m *Map) SetLater(key string, compute func() any) { m.set(key, &later{sync.OnceValue(compute)}) }

// get returns the entry's value. Only what copies an entry or measures it may read the field instead.
func (e *entry) get() any {
	if pending, isLater := e.stored.(*later); isLater {
		return pending.get()
	}
	return e.stored
}
