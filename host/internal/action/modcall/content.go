package modcall

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// maxRead is the most content that one reply carries.
const maxRead = 16 << 20

// content is what a handle stands for: a file on the controller, a part of a spool, other contents joined, or else bytes in memory.
type content struct {
	path   string
	part   *io.SectionReader
	joined func() io.ReadCloser
	data   []byte
}

type nopCloser struct{ io.ReadSeeker }

func (nopCloser) Close() error { return nil }

func (c content) open() (io.ReadCloser, error) {
	if c.joined != nil {
		return c.joined(), nil
	}
	if c.part != nil {
		return nopCloser{io.NewSectionReader(c.part.Outer())}, nil
	}
	if c.path == "" {
		return nopCloser{bytes.NewReader(c.data)}, nil
	}
	return os.Open(c.path)
}

func (s *callState) newHandle(c content) int {
	s.contents = append(s.contents, c)
	return len(s.contents)
}

// hold makes file stand for data.
func (s *callState) hold(file *abi.File, data []byte) {
	sum := sha1.Sum(data)
	file.Handle, file.Size, file.Checksum = s.newHandle(content{data: data}), int64(len(data)), hex.EncodeToString(sum[:])
}

func (s *callState) content(handle int) (content, error) {
	if handle < 1 || handle > len(s.contents) {
		return content{}, s.overstep("used the handle %d, which it was never given", handle)
	}
	return s.contents[handle-1], nil
}

func (s *callState) openHandle(handle int) (io.ReadCloser, error) {
	c, err := s.content(handle)
	if err != nil {
		return nil, err
	}
	return c.open()
}

func (s *callState) readHandle(op *abi.Read) (abi.Reply, error) {
	c, err := s.content(op.Handle)
	if err != nil {
		return abi.Reply{}, err
	}
	reader, err := c.open()
	if err != nil {
		return abi.Reply{}, err
	}
	defer reader.Close()
	if seeker, seeks := reader.(io.Seeker); seeks {
		_, err = seeker.Seek(op.Offset, io.SeekStart)
	} else {
		_, err = io.Copy(io.Discard, io.LimitReader(reader, op.Offset))
	}
	if err != nil {
		return abi.Reply{}, err
	}
	limit := int64(maxRead + 1)
	if op.Length > 0 {
		limit = min(op.Length, maxRead)
	}
	data, err := io.ReadAll(io.LimitReader(reader, limit))
	if len(data) > maxRead {
		return abi.Reply{}, &abi.Error{Code: abi.CodeTooLarge, Message: fmt.Sprintf("the file is over %d bytes", maxRead)}
	}
	return abi.Reply{Data: data}, err
}

// digest is what reading a controller file through tells.
type digest struct {
	sha1    string
	size    int64
	isVault bool
}

// digestCache lets all hosts share one reading of a controller file.
type digestCache struct {
	entries sync.Map // path -> *cachedDigest
}

type cachedDigest struct {
	sync.Mutex
	digest
	stamp filestamp.Stamp
}

func (c *digestCache) get(path string, info fs.FileInfo) (digest, error) {
	stored, _ := c.entries.LoadOrStore(path, new(cachedDigest))
	entry := stored.(*cachedDigest)
	entry.Lock()
	defer entry.Unlock()
	stamp := filestamp.FromInfo(info)
	if entry.stamp.Unchanged(stamp) {
		return entry.digest, nil
	}
	found, err := digestFile(path)
	// A file that is made as it is read, as those under /proc are, has another size than it states, and no useful stamp.
	if err == nil && found.size == info.Size() {
		entry.digest, entry.stamp = found, stamp
	}
	return found, err
}

// readHead reads enough of a file to tell whether it is a vault.
func readHead(file io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(file, 64)) }

func digestFile(path string) (digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer file.Close()
	head, err := readHead(file)
	if err != nil {
		return digest{}, err
	}
	hash := sha1.New()
	size, err := io.Copy(hash, io.MultiReader(bytes.NewReader(head), file))
	return digest{hex.EncodeToString(hash.Sum(nil)), size, vault.IsVault(head)}, err
}
