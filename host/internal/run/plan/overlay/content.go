package overlay

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// content is a regular file's bytes, which never change.
type content struct {
	// origin is the real path at which the machine has them. Without one, they are in the store.
	origin string
	digest string
	size   int64
	// digested and fetched say that the machine has been asked for the digest, and for the bytes.
	digested, fetched bool
}

// Store keeps contents out of memory, each once for all machines. They lie in a private file that has no name, so
// nothing is left behind however the process ends. It is safe for concurrent use.
type Store struct {
	// TextLimit is the size up to which a machine's own content is fetched, for a diff.
	TextLimit int64

	mu     sync.Mutex
	file   *os.File
	size   int64
	extent map[string]extent
}

type extent struct{ offset, size int64 }

var errNotStored = errors.New("the plan has not kept this content")

// Close frees the store's space.
func (s *Store) Close() {
	if s.file != nil {
		s.file.Close()
	}
}

func (s *Store) open(digest string) (*io.SectionReader, error) {
	if s == nil {
		return nil, errNotStored
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at, found := s.extent[digest]
	if !found {
		return nil, errNotStored
	}
	return io.NewSectionReader(s.file, at.offset, at.size), nil
}

func (s *Store) has(digest string) bool {
	_, err := s.open(digest)
	return err == nil
}

func (s *Store) read(digest string, offset, size int64) ([]byte, error) {
	stored, err := s.open(digest)
	if err != nil || size == 0 {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(io.NewSectionReader(stored, offset, size), data)
	return data, err
}

// Text returns a file's content, if the store has it and it is within TextLimit.
func (s *Store) Text(file State) (text string, found bool) {
	if file.Size > s.TextLimit {
		return "", false
	}
	data, err := s.read(file.Digest, 0, file.Size)
	return string(data), err == nil
}

func (s *Store) add(digest string, open func() (io.ReadCloser, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, found := s.extent[digest]; found {
		return nil
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "playwarden-plan-")
		if err != nil {
			return err
		}
		s.file, s.extent = file, map[string]extent{}
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	source, err := open()
	if err != nil {
		return err
	}
	defer source.Close()
	size, err := io.Copy(io.NewOffsetWriter(s.file, s.size), source)
	if err == nil {
		s.extent[digest] = extent{s.size, size}
		s.size += size
	}
	return err
}

func opener(data []byte) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
}

// keep reads a content twice, so that one which many machines get is written only once.
func (s *session) keep(open func() (io.ReadCloser, error)) *content {
	c, hash := new(content), sha256.New()
	source, err := open()
	if err == nil {
		c.size, err = io.Copy(hash, source)
		source.Close()
	}
	c.digest = hex.EncodeToString(hash.Sum(nil))
	if err == nil && s.store != nil {
		err = s.store.add(c.digest, open)
	}
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("the plan cannot keep a file's content: %w", err))
	}
	return c
}

func (s *session) contentOf(op *abi.Write) (*content, error) {
	switch {
	case op.Handle != 0:
		return s.keep(func() (io.ReadCloser, error) { return s.Open(op.Handle) }), nil
	case op.From == "":
		return s.keep(opener(op.Data)), nil
	}
	at, err := s.openFile(op.From)
	if err != nil {
		return nil, err
	}
	return cmp.Or(at.node.content, &content{origin: at.path}), nil
}

func (s *session) checksum(c *content, algorithm string) (string, error) {
	if c.origin != "" {
		reply := s.look(abi.Op{Stat: &abi.Stat{Path: c.origin, Checksum: algorithm}})[0]
		if reply.Error != nil {
			return "", reply.Error
		}
		return reply.File.Checksum, nil
	}
	stored, err := s.store.open(c.digest)
	if err != nil {
		return "", err
	}
	return ops.Checksum(s.ctx, stored, algorithm)
}
