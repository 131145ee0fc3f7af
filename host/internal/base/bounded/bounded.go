// Package bounded reads whole files, streams and programs' output, and refuses those that would fill the memory.
package bounded

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// MaxSize is the most that is read at once.
const MaxSize = 256 << 20

// ErrTooLarge is the cause of each refusal.
var ErrTooLarge = fmt.Errorf("it is larger than %d MiB, the most that is read whole", MaxSize>>20)

// ReadFile is os.ReadFile. Its error is a *fs.PathError.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var data []byte
	if info.Size() <= MaxSize {
		data, err = readAll(file, int(info.Size()))
	}
	if info.Size() > MaxSize || err == ErrTooLarge { //nolint:errorlint // readAll does not wrap it.
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	return data, err
}

// Head returns the first bytes of a file, or nothing if it cannot be read.
func Head(path string, size int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return head
}

// ReadAll is io.ReadAll.
func ReadAll(r io.Reader) ([]byte, error) { return readAll(r, 0) }

// readAll reads in pieces, because growing one buffer takes several times the memory. The first has room to spare
// beyond the expected size, so that the end is met in it.
func readAll(r io.Reader, expected int) ([]byte, error) {
	const smallest, largest = 512, 4 << 20
	var full [][]byte
	piece := make([]byte, 0, expected+smallest)
	for total := 0; ; {
		n, err := r.Read(piece[len(piece):cap(piece)])
		piece, total = piece[:len(piece)+n], total+n
		switch {
		case total > MaxSize:
			return nil, ErrTooLarge
		case err == io.EOF && full == nil:
			return piece, nil
		case err == io.EOF:
			return bytes.Join(append(full, piece), nil), nil
		case err != nil:
			return nil, err
		case len(piece) == cap(piece):
			full, piece = append(full, piece), make([]byte, 0, min(total, largest))
		}
	}
}
