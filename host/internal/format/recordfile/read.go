package recordfile

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// Position is where a record lies, so that a large one can be read again in place of being kept.
type Position struct {
	// Line counts from 1, which is the header.
	Line int

	offset int64
	size   int
	before framing
}

// Visit is given each record in turn, and may keep it. Its error ends the reading, and is returned as it is.
type Visit func(record []byte, at Position) error

// Contents describes what a file holds, up to its last whole line.
type Contents struct {
	// Records counts the records.
	Records int

	framing *framing
	size    int64
}

// Encrypted reports whether the records are encrypted.
func (c Contents) Encrypted() bool { return c.framing != nil && c.framing.cipher != nil }

// Read reads records without a lock, one at a time. A last line without its end was torn, and is left out: nothing is
// started before its line is whole.
func (k *Kind) Read(from io.Reader, keyring *vault.Keyring, visit Visit) (c Contents, err error) {
	lines := bufio.NewReaderSize(from, 64<<10)
	// A large file of another kind need not have a newline anywhere.
	start, _ := lines.Peek(len(k.Magic)) // An error comes again below.
	if !strings.HasPrefix(k.Magic, string(start)) {
		return c, foreignError{k}
	}
	header, err := lines.ReadBytes('\n')
	if err != nil {
		return c, unlessEnd(err)
	}
	c.framing, err = k.readHeader(header[:len(header)-1], keyring)
	if err != nil {
		return c, err
	}
	c.size = int64(len(header))
	for {
		line, err := lines.ReadBytes('\n')
		if unlessEnd(err) != nil || len(line) == 0 {
			return c, unlessEnd(err)
		}
		at := Position{Line: c.Records + 2, offset: c.size, size: len(line) - 1, before: *c.framing}
		record, good := c.framing.open(line[:at.size])
		// A good line with another byte for its end was damaged, not torn.
		if ended := err == nil; ended != good {
			return c, k.Damaged(at.Line)
		}
		if !good {
			return c, nil
		}
		c.Records++
		c.size += int64(len(line))
		if err := visit(record, at); err != nil {
			return c, err
		}
	}
}

func unlessEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Reread returns a record that Open has visited. It is safe for concurrent use, as long as the file is not replaced.
func (f *File) Reread(at Position) ([]byte, error) {
	line := make([]byte, at.size)
	if _, err := f.os.ReadAt(line, at.offset); err != nil {
		return nil, err
	}
	record, good := at.before.open(line)
	if !good {
		return nil, f.kind.Damaged(at.Line)
	}
	return record, nil
}
