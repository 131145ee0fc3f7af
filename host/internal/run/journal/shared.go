package journal

import (
	"slices"
	"strconv"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// A loop that builds up a variable gives a larger value with each item, and storing them all would take room with the
// square of the items. So a large value gets a record of its own, which holds only how it differs from the one that was
// stored under that name before. Items refer to such records by their numbers.

// leastShared is about the size in bytes from which a value gets a record of its own.
const leastShared = 200

// valueRecord holds a value, or with a Base how it differs from the value of that number. Numbers count from 1.
type valueRecord struct {
	Number int   `json:"number"`
	Base   int   `json:"base,omitempty"`
	Is     Value `json:"is"`
}

// sharedName is what a value was stored as. Without a host, it stands for whichever stored one last.
type sharedName struct {
	host, name string
	local      bool
}

type sharedValue struct {
	number int
	value  any
}

// sharing holds what this run has written to value records, and read from them.
type sharing struct {
	writing sync.Mutex
	written int
	latest  map[sharedName]sharedValue

	reading sync.Mutex
	// decoded has the values that later ones may build on, by their numbers.
	decoded map[int]decodedValue
}

type decodedValue struct {
	value         any
	lacksPassword bool
	// passwords counts those that were known. One that was lacking may have been found since.
	passwords int
	// text holds the versions of a string, all of which a replayed loop keeps.
	text *value.GrowingText
}

// EncodeFor returns a host's variables or result as they are stored. Their large values go to records of their own. A
// nil map is not stored.
func (j *Journal) EncodeFor(host string, m *value.Map) Value { return j.encodeShared(host, m, "") }

// EncodeLocalFor is EncodeFor for values whose paths are on the controller, so that they move with the playbook.
func (j *Journal) EncodeLocalFor(host string, m *value.Map) Value {
	return j.encodeShared(host, m, j.Base)
}

func (j *Journal) encodeShared(host string, m *value.Map, base string) Value {
	if m == nil {
		return nil
	}
	j.notePasswords(sharedName{host: host, local: base != ""}, m, 0)
	e := j.newEncoder(base)
	j.writeEntries(e, host, m, 0)
	return e.out
}

// variablesIn returns the variables that a result repeats under one of its keys, or nil.
func variablesIn(name string, v any, depth int) *value.Map {
	if depth > 0 || name != "ansible_facts" {
		return nil
	}
	variables, _ := v.(*value.Map)
	return variables
}

// notePasswords learns the passwords that a map names. It leaves out what was stored before, or each item of a loop
// would go through all that the others have added.
func (j *Journal) notePasswords(in sharedName, m *value.Map, depth int) {
	note := func(key, v any) {
		name, _ := key.(string)
		j.Secrets.AddVariable(name, v)
		j.Secrets.AddVariablesIn(v)
	}
	for key, v := range m.All() {
		in.name, _ = value.Source(key)
		if variables := variablesIn(in.name, v, depth); variables != nil {
			j.notePasswords(in, variables, depth+1)
			continue
		}
		base, _ := j.baseFor(in)
		before, now, ok := bothParts(base.value, v)
		if !ok {
			note(key, v)
			continue
		}
		for i := before.common(0, now, 0, 0); i < now.len(); i++ {
			note(now.at(i))
		}
	}
}

func (j *Journal) writeEntries(e *encoder, host string, m *value.Map, depth int) {
	e.out = append(e.out, `["map"`...)
	for key, v := range m.All() {
		e.key(key, depth)
		name, _ := value.Source(key)
		switch variables := variablesIn(name, v, depth); {
		case variables != nil:
			j.writeEntries(e, host, variables, depth+1)
		case isLarge(v):
			number := j.share(*e, sharedName{host, name, e.base != ""}, v)
			e.out = append(strconv.AppendInt(append(e.out, `["value",`...), int64(number), 10), ']')
		default:
			e.value(v, depth+1)
		}
	}
	e.out = append(e.out, ']')
}

func (n sharedName) ofAnyHost() sharedName { return sharedName{name: n.name, local: n.local} }

// baseFor returns what a host has stored last under a name, or else what any other has.
func (j *Journal) baseFor(name sharedName) (base sharedValue, isOwn bool) {
	j.writing.Lock()
	defer j.writing.Unlock()
	base, isOwn = j.latest[name]
	if !isOwn {
		base = j.latest[name.ofAnyHost()]
	}
	return base, isOwn
}

// share returns the number of a record that holds a value, after writing one if need be.
func (j *Journal) share(e encoder, name sharedName, v any) int {
	base, isOwn := j.baseFor(name)
	stored := &valueRecord{Base: base.number}
	unchanged := base.number != 0 && same(base.value, v, 0)
	if !unchanged {
		e.out = nil
		// Hosts are not replayed in the order of these records, so what leads through many must be cheap to follow.
		mayEdit := isOwn || extends(base.value, v)
		if !mayEdit || !e.edit(base.value, v, 0) {
			stored.Base = 0
			e.value(v, 0)
		}
		stored.Is = e.out
	}

	j.writing.Lock()
	defer j.writing.Unlock()
	now := sharedValue{base.number, v}
	if !unchanged {
		j.written++
		now.number = len(j.values) + j.written
		stored.Number = now.number
		j.hold(record{Value: stored})
	}
	if j.latest == nil {
		j.latest = map[sharedName]sharedValue{}
	}
	j.latest[name], j.latest[name.ofAnyHost()] = now, now
	return now.number
}

// isLarge looks at no more of a value than it takes to tell.
func isLarge(v any) bool { return roomAfter(v, leastShared) <= 0 }

func roomAfter(v any, room int) int {
	const punctuation = 4
	room -= punctuation
	if text, ok := v.(string); ok {
		return room - len(text)
	}
	all, _ := partsOf(v)
	for i := 0; i < all.len() && room > 0; i++ {
		key, item := all.at(i)
		name, _ := key.(string)
		room = roomAfter(item, room-len(name))
	}
	return room
}

func (h *history) addValue(r *valueRecord) error {
	if r.Number != len(h.values)+1 || r.Base < 0 || r.Base >= r.Number {
		return errSenseless
	}
	h.values = append(h.values, r)
	return nil
}

// shared returns the value of a record. It starts from the nearest of its bases that has been worked out.
func (d *decoder) shared(number int) any {
	if d.inShared || number < 1 || number > len(d.values) {
		return unreadable()
	}
	d.reading.Lock()
	defer d.reading.Unlock()
	passwords, now := len(d.Secrets.Passwords()), decodedValue{text: &value.GrowingText{}}
	var chain []*valueRecord
	for at := number; at != 0; at = d.values[at-1].Base {
		known, ok := d.decoded[at]
		// Keeping them all would take memory with the square of their number.
		delete(d.decoded, at)
		if ok && (!known.lacksPassword || known.passwords == passwords) {
			now = known
			break
		}
		chain = append(chain, d.values[at-1])
	}
	inner := &decoder{Journal: d.Journal, inShared: true, lacksPassword: now.lacksPassword}
	for _, stored := range slices.Backward(chain) {
		tree := parseTree(stored.Is)
		if stored.Base == 0 {
			now.value = inner.value(tree)
		} else {
			now.value = inner.edited(now.value, tree)
		}
	}
	if text, ok := now.value.(string); ok && d.values[number-1].Base != 0 {
		now.value = now.text.Share(text)
	}
	now.lacksPassword, now.passwords = inner.lacksPassword, passwords
	if d.decoded == nil {
		d.decoded = map[int]decodedValue{}
	}
	d.decoded[number] = now
	d.lacksPassword = d.lacksPassword || now.lacksPassword
	return now.value
}
