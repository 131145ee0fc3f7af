// Package protocol is how the engine and the agent talk over one pair of pipes.
//
//	engine                                  agent
//	          <------- greeting -------     one line of text
//	request, then each Write's content --->
//	          <--- a reply for each operation, or a file's content
//
// Each call has a stream of its own, so calls run side by side. A stream's bytes travel in frames, and its sender
// may be only one window ahead of its reader, which bounds memory. Closing a stream cancels its call.
// The engine trusts nothing that it receives: every length is checked before it is used.
package protocol

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Version changes whenever the two sides would no longer understand each other.
const Version = 2

// A frame is a kind, a stream id, a length and so many bytes.
const (
	frameOpen   = iota + 1 // the first bytes of a new stream
	frameData              // further bytes
	frameCredit            // no bytes: the length says how many more the peer may send
	frameClose             // the peer neither reads nor writes any more
	frameQuit              // to the agent: the connection is over

	headerSize = 9
	// maxFrame makes a whole frame fill a whole number of SSH packets.
	maxFrame = 128<<10 - headerSize
	window   = 4 << 20
)

// ErrMalformed says that the peer broke the protocol.
var ErrMalformed = errors.New("the agent's protocol was broken")

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

// mux carries streams over a connection.
type mux struct {
	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	streams map[uint32]*stream
	lastID  uint32
	err     error
}

func newMux(out io.Writer) *mux { return &mux{out: out, streams: map[uint32]*stream{}} }

var frames = sync.Pool{New: func() any { return new([headerSize + maxFrame]byte) }}

// send writes a frame in one piece, so that it travels in as few packets as can be.
func (m *mux) send(kind byte, id uint32, length int, data []byte) error {
	frame := frames.Get().(*[headerSize + maxFrame]byte)
	defer frames.Put(frame)
	frame[0] = kind
	binary.BigEndian.PutUint32(frame[1:], id)
	binary.BigEndian.PutUint32(frame[5:], uint32(length))
	size := headerSize + copy(frame[headerSize:], data)
	m.writing.Lock()
	defer m.writing.Unlock()
	_, err := m.out.Write(frame[:size])
	if err != nil {
		m.fail(err)
	}
	return err
}

// receive hands frames to their streams until the connection ends. It never waits for a stream's reader, so it
// always sees a cancellation. accept is told of each stream that the peer opens, and is nil if the peer may not.
func (m *mux) receive(in io.Reader, accept func(*stream)) error {
	reader := bufio.NewReader(in)
	var header [headerSize]byte
	for {
		_, err := io.ReadFull(reader, header[:])
		if err == nil {
			err = m.dispatch(reader, header[0], binary.BigEndian.Uint32(header[1:]), int(binary.BigEndian.Uint32(header[5:])), accept)
		}
		if err != nil {
			m.fail(err)
			return err
		}
	}
}

func (m *mux) dispatch(in io.Reader, kind byte, id uint32, length int, accept func(*stream)) error {
	m.mu.Lock()
	s := m.streams[id] // nil for one that this side has closed
	m.mu.Unlock()
	switch {
	case kind == frameOpen && accept != nil && s == nil:
		s = m.add(id)
		accept(s)
		fallthrough
	case kind == frameData:
		if length > maxFrame {
			return malformed("a frame of %d bytes", length)
		}
		frame := frames.Get().(*[headerSize + maxFrame]byte)
		defer frames.Put(frame)
		if _, err := io.ReadFull(in, frame[:length]); err != nil || s == nil {
			return err
		}
		return s.deliver(frame[:length])
	case kind == frameQuit && accept != nil:
		return ErrClosed
	case kind != frameCredit && kind != frameClose:
		return malformed("a frame of kind %d", kind)
	case s == nil:
	case kind == frameCredit:
		s.grant(length)
	default:
		s.end(errStreamClosed)
	}
	return nil
}

// open returns a new stream. The peer learns of it with its first bytes.
func (m *mux) open() *stream {
	m.mu.Lock()
	m.lastID++
	id := m.lastID
	m.mu.Unlock()
	s := m.add(id)
	s.nextKind = frameOpen
	return s
}

func (m *mux) add(id uint32) *stream {
	s := newStream(m, id)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.streams[id] = s
	if m.err != nil {
		s.end(m.err)
	}
	return s
}

func (m *mux) forget(id uint32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.streams, id)
}

// ErrClosed says that the connection ended.
var ErrClosed = errors.New("the connection to the agent ended")

// fail ends every stream. It never gives them io.EOF, which a reader could take for the end of its content.
func (m *mux) fail(err error) {
	if !errors.Is(err, ErrMalformed) {
		err = ErrClosed
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err == nil {
		m.err = err
	}
	for _, s := range m.streams {
		s.end(m.err)
	}
}
