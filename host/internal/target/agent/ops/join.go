package ops

import (
	"context"
	"errors"
	"io"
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

// Join returns the content of parts. Open gives that of each which is not a text, and only one is open at a time.
func Join(parts []abi.Part, open func(*abi.Part) (io.ReadCloser, error)) io.ReadCloser {
	return &joinReader{parts: parts, open: open}
}

type joinReader struct {
	parts []abi.Part
	open  func(*abi.Part) (io.ReadCloser, error)
	// current reads the first of parts, and last is its latest byte.
	current io.ReadCloser
	last    byte
}

func (r *joinReader) Read(p []byte) (int, error) {
	for len(r.parts) > 0 && len(p) > 0 {
		part := &r.parts[0]
		if r.current == nil && part.From == "" && part.Handle == 0 {
			r.current = io.NopCloser(strings.NewReader(part.Text))
		} else if r.current == nil {
			opened, err := r.open(part)
			if err != nil {
				return 0, err
			}
			r.current = opened
		}
		n, err := r.current.Read(p)
		if n > 0 {
			r.last = p[n-1]
			return n, nil
		}
		if !errors.Is(err, io.EOF) {
			return 0, err
		}
		unended := part.EndLine && r.last != '\n'
		r.Close()
		*r = joinReader{parts: r.parts[1:], open: r.open}
		if unended {
			return copy(p, "\n"), nil
		}
	}
	return 0, io.EOF
}

func (r *joinReader) Close() error {
	if r.current != nil {
		r.current.Close()
	}
	return nil
}

// join returns content that is made of the target's files, and adds the replacements of its edits to a count.
func (c *batchRun) join(content *abi.Content, replacements *int) io.ReadCloser {
	return Join(content.Parts, func(part *abi.Part) (io.ReadCloser, error) {
		switch {
		case part.Handle != 0:
			return nil, failure(abi.CodeUnknown, "a handle cannot be joined on the target")
		case part.Edit != nil:
			return c.openEdited(part.From, part.Edit, replacements), nil
		}
		return Open(c.Dir, part.From)
	})
}

// DescribeContent returns the size and, if an algorithm is named, the checksum of what is in no file. It closes content.
func DescribeContent(ctx context.Context, content io.ReadCloser, algorithm string) (file *abi.File, err error) {
	defer content.Close()
	const endless = 1 << 62
	counted := &io.LimitedReader{R: content, N: endless}
	file = &abi.File{Type: abi.Regular}
	if algorithm == "" {
		err = Copy(ctx, io.Discard, counted)
	} else {
		file.Checksum, err = Checksum(ctx, counted, algorithm)
	}
	file.Size = endless - counted.N
	return file, err
}
