package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/charset"
	"github.com/playwarden/playwarden/internal/textedit"
	"github.com/playwarden/playwarden/sdk/module"
)

// containing returns the files whose content matches. One that cannot be read does not.
func (s *search) containing(root string, files []abi.File) (kept []abi.File, err error) {
	encoding, err := charset.Find(s.Encoding)
	if err != nil && len(files) > 0 {
		s.warn(root, err.Error())
		return nil, nil
	}
	decoding, onTarget := decodingOf(encoding, true)
	asked := &abi.Search{Decoding: decoding, Query: s.contentQuery(), Early: true}
	if !onTarget {
		asked = nil
	}
	err = askEach(s.call, files, asked, func(file *abi.File, reply *abi.Reply) error {
		found, err := s.foundInFile(file, reply, encoding)
		_, fromTarget := errors.AsType[*abi.Error](err)
		switch {
		case module.Is(err, abi.CodeEncoding):
			s.warn(root, fmt.Sprintf("Failed to read the file %s due to an encoding error. current encoding: %s", file.Path, encoding))
		case fromTarget && !module.Is(err, abi.CodeTimeout):
			s.skip(file.Path, err.Error())
		case err != nil:
			return err
		case found:
			kept = append(kept, *file)
		}
		return nil
	})
	return kept, err
}

// contentQuery looks for contains anywhere in the whole text, or else at the start of a line.
func (s *search) contentQuery() abi.Query {
	pattern := abi.Pattern{Regexp: *s.Contains, In: abi.InLineStarts}
	if s.ReadWholeFile {
		pattern.In = abi.InText
	}
	return abi.Query{Pattern: pattern}
}

// foundInFile judges a file by the reply to a first reading of it. Where the target has not searched it, the module does.
func (s *search) foundInFile(file *abi.File, reply *abi.Reply, encoding charset.Charset) (bool, error) {
	var content io.Reader = bytes.NewReader(reply.Data)
	switch {
	case reply.Error == nil && reply.Text != nil:
		return reply.Text.Match != nil, nil
	case reply.Error != nil && reply.Error.Code != abi.CodeTooLarge:
		return false, reply.Error
	case reply.Error != nil:
		content = bufio.NewReaderSize(&targetReader{call: s.call, path: file.Path}, readBudget)
	}
	decoding, streams := decodingOf(encoding, true)
	if tooLarge := file.Size > mostHeld; tooLarge && (s.ReadWholeFile || !streams) {
		return false, &abi.Error{Code: abi.CodeTooLarge, Message: file.Path + " is too large to be searched whole"}
	}
	if !streams {
		data, err := io.ReadAll(content)
		if err != nil {
			return false, err
		}
		text, err := encoding.Decode(data)
		if err != nil {
			return false, &abi.Error{Code: abi.CodeEncoding, Message: err.Error()}
		}
		content = strings.NewReader(text)
	}
	reader, err := textedit.NewReader(content, file.Size, decoding)
	if err != nil {
		return false, err
	}
	found, _, err := textedit.Find(textedit.Text{Next: reader.Next}, new(s.contentQuery()))
	return found != nil, err
}

// mostHeld is the size of the largest file that fits the module's memory.
const mostHeld = 128 << 20

// targetReader reads a file of the target in pieces.
type targetReader struct {
	call   *module.Call
	path   string
	offset int64
}

func (r *targetReader) Read(p []byte) (int, error) {
	length := int64(min(len(p), readBudget))
	reply, err := r.call.Do(abi.Op{Read: &abi.Read{Path: r.path, Offset: r.offset, Length: length}})
	if err == nil && len(reply.Data) == 0 {
		err = io.EOF
	}
	n := copy(p, reply.Data)
	r.offset += int64(n)
	return n, err
}
