package protocol

import (
	"bytes"
	"context"
	"errors"
	"sync"
)

var errStreamClosed = errors.New("the call was abandoned")

// stream is one call's bytes in both directions. One goroutine may read while another writes.
type stream struct {
	mux      *mux
	id       uint32
	nextKind byte
	// ctx ends with the stream.
	ctx    context.Context
	cancel context.CancelFunc

	mu       sync.Mutex
	changed  sync.Cond
	received bytes.Buffer
	owed     int // bytes that were read, and not yet credited to the peer
	credit   int // bytes that may still be sent
	err      error
}

func newStream(m *mux, id uint32) *stream {
	s := &stream{mux: m, id: id, nextKind: frameData, credit: window}
	s.changed.L = &s.mu
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Read returns what was received before it reports the stream's end.
func (s *stream) Read(p []byte) (int, error) {
	s.mu.Lock()
	for s.received.Len() == 0 && s.err == nil {
		s.changed.Wait()
	}
	if s.received.Len() == 0 {
		defer s.mu.Unlock()
		return 0, s.err
	}
	n, _ := s.received.Read(p)
	s.owed += n
	repaid := 0
	if s.owed >= window/4 {
		repaid, s.owed = s.owed, 0
	}
	s.mu.Unlock()
	if repaid > 0 {
		_ = s.mux.send(frameCredit, s.id, repaid, nil) // A failure ends the stream, and so reaches a later Read.
	}
	return n, nil
}

func (s *stream) Write(p []byte) (written int, err error) {
	for written < len(p) {
		s.mu.Lock()
		for s.credit == 0 && s.err == nil {
			s.changed.Wait()
		}
		n := min(len(p)-written, s.credit, maxFrame)
		s.credit -= n
		err = s.err
		s.mu.Unlock()
		if err != nil {
			return written, err
		}
		if s.mux.send(s.nextKind, s.id, n, p[written:written+n]) != nil {
			return written, ErrClosed
		}
		s.nextKind = frameData
		written += n
	}
	return written, nil
}

func (s *stream) deliver(data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.received.Len()+s.owed+len(data) > window {
		return malformed("more data than was asked for")
	}
	s.received.Write(data)
	s.changed.Broadcast()
	return nil
}

func (s *stream) grant(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.credit = min(s.credit+n, window)
	s.changed.Broadcast()
}

func (s *stream) end(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = err
	}
	s.cancel()
	s.changed.Broadcast()
}

// release ends the stream on this side alone. That is enough when both sides know that the call is over.
func (s *stream) release() {
	s.end(errStreamClosed)
	s.mux.forget(s.id)
}

// abandon tells the peer to stop.
func (s *stream) abandon() {
	_ = s.mux.send(frameClose, s.id, 0, nil) // A peer that cannot be told has lost the connection, and stops anyway.
}
