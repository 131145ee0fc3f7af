package ops

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/playwarden/playwarden/abi"
)

const readFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY

// Open opens a file for reading, with a relative path under dir. It does not wait for a pipe's writer.
func Open(dir, path string) (*os.File, error) {
	return os.OpenFile(under(dir, path), readFlags, 0)
}

type copyBuffer [128 << 10]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// Copy is io.Copy that stops when ctx ends.
func Copy(ctx context.Context, to io.Writer, from io.Reader) error {
	buffer := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	for ctx.Err() == nil {
		n, err := from.Read(buffer[:])
		if n > 0 {
			if _, err := to.Write(buffer[:n]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *batchRun) read(op *abi.Read) ([]byte, error) {
	if op.Handle != 0 {
		return nil, failure(abi.CodeUnknown, "a handle cannot be read on the target")
	}
	file, size, err := openSized(c.Dir, op.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if op.Offset != 0 {
		if _, err := file.Seek(op.Offset, io.SeekStart); err != nil {
			return nil, err
		}
	}
	limit := int64(MaxData + 1)
	if op.Length > 0 {
		limit = min(limit, op.Length)
	}
	size = min(max(size-op.Offset, 0), limit)
	if size <= MaxData {
		data := new(bytes.Buffer)
		if size > int64(os.Getpagesize()) { // Each file of /sys claims a page, and holds a few bytes.
			data.Grow(int(size))
		}
		if err := Copy(c.ctx, data, io.LimitReader(file, limit)); err != nil {
			return nil, err
		}
		if data.Len() <= MaxData {
			return data.Bytes(), nil
		}
	}
	return nil, failure(abi.CodeTooLarge, "%s is larger than the %d MiB that can be read at once", op.Path, MaxData>>20)
}
