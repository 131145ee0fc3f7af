package main

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/charset"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
)

var errEncoding = errors.New("the content is not in the encoding")

// containing returns the files whose content matches. One that cannot be read does not.
func (s *search) containing(root string, files []abi.File) (kept []abi.File, err error) {
	encoding, err := charset.Find(s.Encoding)
	if err != nil && len(files) > 0 {
		s.warn(root, err.Error())
		return nil, nil
	}
	var search *abi.Search
	if encoding.IsUTF8() {
		search = searchFor(s.criteria.content)
	}
	err = askEach(s.call, files, search, func(file *abi.File, reply *abi.Reply) error {
		found, err := s.foundInFile(file, reply, encoding)
		_, unreadable := errors.AsType[*abi.Error](err)
		switch {
		case unreadable:
			s.skip(file.Path, err.Error())
		case errors.Is(err, errEncoding):
			s.warn(root, fmt.Sprintf("Failed to read the file %s due to an encoding error. current encoding: %s", file.Path, encoding))
		case err != nil:
			return err
		case found:
			kept = append(kept, *file)
		}
		return nil
	})
	return kept, err
}

// foundInFile judges a file by the reply to a first reading of it, and reads on if that is not enough.
func (s *search) foundInFile(file *abi.File, reply *abi.Reply, encoding charset.Charset) (bool, error) {
	switch {
	case reply.Error != nil && reply.Error.Code != abi.CodeTooLarge:
		return false, reply.Error
	case reply.Error != nil && !s.ReadWholeFile && (encoding.IsUTF8() || encoding.IsASCII()):
		return s.foundInPieces(file, encoding)
	case reply.File != nil:
		text := textfile.ExcerptText(reply.File.Excerpt)
		if !s.ReadWholeFile || !dependsOnGaps(s.criteria.content, text) {
			return s.criteria.foundIn(text)
		}
	case reply.Error == nil:
		return s.foundInData(reply.Data, encoding)
	}
	data, err := s.call.ReadFile(file.Path)
	if err != nil {
		return false, err
	}
	return s.foundInData(data, encoding)
}

// foundInPieces searches the lines of a file of any size.
func (s *search) foundInPieces(file *abi.File, encoding charset.Charset) (bool, error) {
	var pending []byte
	for offset := int64(0); ; {
		reply, err := s.call.Do(abi.Op{Read: &abi.Read{Path: file.Path, Offset: offset, Length: readBudget}})
		switch {
		case err != nil:
			return false, err
		case len(reply.Data) == 0:
			return s.foundInData(pending, encoding)
		case len(pending) > longestLine:
			return false, &abi.Error{Code: abi.CodeTooLarge, Message: file.Path + " has a line of more than 64 MiB"}
		}
		offset += int64(len(reply.Data))
		pending = append(pending, reply.Data...)
		whole := bytes.LastIndexByte(pending, '\n') + 1
		if found, err := s.foundInData(pending[:whole], encoding); found || err != nil {
			return found, err
		}
		pending = append(pending[:0], pending[whole:]...)
	}
}

const longestLine = 64 << 20

func (s *search) foundInData(data []byte, encoding charset.Charset) (bool, error) {
	text, err := codecOf(encoding).Decode(data)
	if err != nil {
		return false, errEncoding
	}
	return s.criteria.foundIn(text)
}

// foundIn reports whether contains matches anywhere in the whole text, or else at the start of a line.
func (k *criteria) foundIn(text string) (bool, error) {
	if !k.content.MayMatch(text) {
		return false, nil
	}
	text = textfile.Unix(text)
	if k.ReadWholeFile {
		match, err := k.content.Search(text)
		return match != nil, err
	}
	for line := range strings.Lines(text) {
		if !k.content.MayMatch(line) {
			continue
		}
		if match, err := k.content.Match(line); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}
