package module

import (
	"encoding/base64"
	"encoding/json"
	"unsafe"

	"github.com/playwarden/playwarden/sdk/internal/jsontext"
)

// scanner reads JSON that has no white space between the values that it is asked for. Once it is lost, what it returns means nothing.
type scanner struct {
	data []byte
	at   int
	lost bool
}

func (s *scanner) accept(text string) bool {
	if end := s.at + len(text); end <= len(s.data) && string(s.data[s.at:end]) == text {
		s.at = end
		return true
	}
	return false
}

func (s *scanner) expect(text string) { s.lost = s.lost || !s.accept(text) }

func (s *scanner) sequence(opener, closer string, item func()) {
	s.expect(opener)
	for first := true; !s.lost && !s.accept(closer); first = false {
		if !first {
			s.expect(",")
		}
		item()
	}
}

func (s *scanner) list(item func()) { s.sequence("[", "]", item) }

func (s *scanner) object(field func(key []byte)) {
	s.sequence("{", "}", func() {
		key := s.quoted()
		s.expect(":")
		field(key)
	})
}

// rest returns what has not been read, without copying it. Nothing writes to the data.
func (s *scanner) rest() string { return unsafe.String(unsafe.SliceData(s.data), len(s.data))[s.at:] }

// quoted returns what is between a string's quotes. One that is never closed leaves the scanner at the end, where it
// misses its container's closer.
func (s *scanner) quoted() []byte {
	text := s.skip()
	if len(text) < 2 || text[0] != '"' {
		s.lost = true
		return nil
	}
	return text[1 : len(text)-1]
}

func (s *scanner) text() string {
	return jsontext.Unescape(string(s.quoted()))
}

func (s *scanner) unsigned() (n uint64) {
	start := s.at
	for ; s.at < len(s.data) && s.data[s.at]-'0' <= 9; s.at++ {
		n = n*10 + uint64(s.data[s.at]-'0')
	}
	s.lost = s.lost || s.at == start
	return n
}

func (s *scanner) signed() int64 {
	if s.accept("-") {
		return -int64(s.unsigned())
	}
	return int64(s.unsigned())
}

// whole reports whether all was read and understood.
func (s *scanner) whole() bool { return !s.lost && s.at == len(s.data) }

func (s *scanner) bytes() []byte {
	raw := s.quoted()
	data, err := base64.StdEncoding.AppendDecode([]byte{}, raw)
	s.lost = s.lost || err != nil
	return data
}

// skip passes over a value, and returns it.
func (s *scanner) skip() []byte {
	start := s.at
	s.at += jsontext.ValueEnd(s.rest())
	s.lost = s.lost || s.at == start
	return s.data[start:s.at:s.at]
}

// decode leaves a value to encoding/json.
func (s *scanner) decode(into any) { s.lost = json.Unmarshal(s.skip(), into) != nil || s.lost }
