package ops

import (
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// partNames replaces content by a copy, since a local connection shares it with the engine, and returns its file names.
func partNames(content **abi.Content) (names []*string) {
	if *content == nil {
		return nil
	}
	parts := slices.Clone((*content).Parts)
	*content = &abi.Content{Parts: parts}
	for i := range parts {
		names = append(names, &parts[i].From)
	}
	return names
}

// usesParts adds the files that content is read from.
func (i *Info) usesParts(content *abi.Content) {
	if content == nil {
		return
	}
	i.needsIf(!slices.Contains(i.Needs, abi.CapRead), abi.CapRead)
	last := ""
	for _, part := range content.Parts {
		if part.From != "" && part.From != last {
			i.uses(Read, part.From, true)
			last = part.From
		}
	}
}

// joinReader reads parts, with one file open at a time.
type joinReader struct {
	dir   string
	parts []abi.Part
	// current reads the first of parts. The other fields are about that part too.
	current io.Reader
	file    *os.File
	crc     uint32
	last    byte
}

func (r *joinReader) Read(p []byte) (int, error) {
	for len(r.parts) > 0 && len(p) > 0 {
		part := &r.parts[0]
		if r.current == nil {
			if err := r.open(part); err != nil {
				return 0, err
			}
		}
		n, err := r.current.Read(p)
		if n > 0 {
			if r.last = p[n-1]; part.CRC32 != nil {
				r.crc = crc32.Update(r.crc, crc32.IEEETable, p[:n])
			}
			return n, nil
		}
		if !errors.Is(err, io.EOF) {
			return 0, err
		}
		if part.CRC32 != nil && *part.CRC32 != r.crc {
			return 0, failure(abi.CodeChanged, "%s was changed by another program while it was being edited", part.From)
		}
		unended := part.EndLine && r.last != '\n'
		r.Close()
		*r = joinReader{dir: r.dir, parts: r.parts[1:]}
		if unended {
			return copy(p, "\n"), nil
		}
	}
	return 0, io.EOF
}

func (r *joinReader) open(part *abi.Part) (err error) {
	if part.From == "" {
		r.current = strings.NewReader(part.Text)
		return nil
	}
	if r.file, err = Open(r.dir, part.From); err != nil {
		return err
	}
	if r.current = r.file; part.Length > 0 {
		r.current = io.LimitReader(r.file, part.Length)
	}
	if part.Offset != 0 {
		_, err = r.file.Seek(part.Offset, io.SeekStart)
	}
	return err
}

func (r *joinReader) Close() error {
	if r.file != nil {
		r.file.Close()
	}
	return nil
}

// statJoined describes content that is in no file yet.
func (c *batchRun) statJoined(op abi.Stat) (*abi.File, error) {
	content := &joinReader{dir: c.Dir, parts: op.Join.Parts}
	defer content.Close()
	const endless = 1 << 62
	counted := &io.LimitedReader{R: content, N: endless}
	file := &abi.File{Type: abi.Regular}
	var err error
	if op.Checksum == "" {
		err = Copy(c.ctx, io.Discard, counted)
	} else {
		digest := digests[op.Checksum]()
		err = Copy(c.ctx, digest, counted)
		file.Checksum = hex.EncodeToString(digest.Sum(nil))
	}
	file.Size = endless - counted.N
	return file, err
}
