package abi

import (
	"encoding/binary"
	"errors"
)

// RecordSize is the length of a record without its text.
const RecordSize = 16

// Record is one entry of a strategy's input or output. On the wire it is little-endian:
//
//	u32 length   of the whole record
//	u8  type
//	u8  outcome
//	u16 zero
//	u32 host
//	u32 number
//	    text     the remaining bytes
//
// The engine calls a strategy once when a batch begins, and again whenever hosts have moved on or a timer has rung.
type Record struct {
	Type    RecordType
	Outcome Outcome
	// Host is an index into the batch, in the order of the RecordHost records.
	Host   uint32
	Number uint32
	Text   string
}

// RecordType says what a record means.
type RecordType uint8

// Records from the engine. The first call has a RecordBegin, then each RecordOption and RecordHost, and then a
// RecordReady or RecordDone for each host. Later calls have only the last two, RecordStep, RecordTag and RecordRing.
const (
	// RecordBegin has the plugin's name in Text, and forks in Number.
	RecordBegin RecordType = 1
	// RecordOption has name=value in Text, with the value as JSON.
	RecordOption RecordType = 2
	// RecordHost has a host's name in Text.
	RecordHost RecordType = 3
	// RecordReady says that Host waits at the step whose id is Number. Outcome is that of its last step.
	RecordReady RecordType = 4
	// RecordDone says that Host has no more steps. Outcome is OutcomeFailed or OutcomeUnreachable if it ended so,
	// and OutcomeOK otherwise.
	RecordDone RecordType = 5
	// RecordFailureLimit, in the first call, has in Number how many hosts may fail before the play should stop.
	// It is absent if the play sets no limit.
	RecordFailureLimit RecordType = 6
	// RecordVariable follows Host's RecordHost, and has name=value in Text, with the value as JSON.
	RecordVariable RecordType = 7
	// RecordGroup follows Host's RecordHost, and has in Text a group that the host is in.
	RecordGroup RecordType = 8
	// RecordStep has in Text the name of the step whose id is Number, and each RecordTag after it one of its tags.
	// They come before the first RecordReady at that step, if the manifest asks for StrategySpec.Steps.
	RecordStep RecordType = 9
	RecordTag  RecordType = 10
	// RecordRing says that the timer whose id is Host has run out.
	RecordRing RecordType = 11
)

// Records from the strategy.
const (
	// RecordStart runs the step that Host waits at, alone.
	RecordStart RecordType = 64
	// RecordJoin adds Host to a wave, and RecordWave starts the hosts added since the last one. They must all wait
	// at one step. They are reported together, when the last has ended.
	RecordJoin RecordType = 65
	RecordWave RecordType = 66
	// RecordDecline gives up a Host that has not started any step. The run fails, and the recap names the host.
	RecordDecline RecordType = 67
	// RecordError says in Text why the strategy cannot go on, such as an option that makes no sense. The run fails.
	RecordError RecordType = 68
	// RecordTimer asks for a RecordRing in Number milliseconds. Host is any id, and replaces a timer with the same.
	RecordTimer RecordType = 69
	// RecordNotice shows Text to the user, as one line.
	RecordNotice RecordType = 70
)

// Outcome is how a step ended, as a strategy sees it.
type Outcome uint8

// The outcomes. A failure that is ignored counts as OutcomeOK.
const (
	OutcomeNone Outcome = iota
	OutcomeOK
	OutcomeChanged
	OutcomeSkipped
	OutcomeFailed
	OutcomeUnreachable
)

// ErrRecord is returned for bytes that are not a whole record.
var ErrRecord = errors.New("malformed record")

// Append adds the record's wire form to buf.
func (r Record) Append(buf []byte) []byte {
	buf = binary.LittleEndian.AppendUint32(buf, uint32(RecordSize+len(r.Text)))
	buf = append(buf, byte(r.Type), byte(r.Outcome), 0, 0)
	buf = binary.LittleEndian.AppendUint32(buf, r.Host)
	buf = binary.LittleEndian.AppendUint32(buf, r.Number)
	return append(buf, r.Text...)
}

// NextRecord decodes the first record of buf, and returns the bytes after it.
func NextRecord(buf []byte) (Record, []byte, error) {
	if len(buf) < RecordSize {
		return Record{}, nil, ErrRecord
	}
	length := uint64(binary.LittleEndian.Uint32(buf))
	if length < RecordSize || length > uint64(len(buf)) {
		return Record{}, nil, ErrRecord
	}
	return Record{
		Type:    RecordType(buf[4]),
		Outcome: Outcome(buf[5]),
		Host:    binary.LittleEndian.Uint32(buf[8:]),
		Number:  binary.LittleEndian.Uint32(buf[12:]),
		Text:    string(buf[RecordSize:length]),
	}, buf[length:], nil
}
