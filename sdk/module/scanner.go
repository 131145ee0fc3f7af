package module

import (
	"encoding/base64"
	"encoding/json"

	"github.com/playwarden/playwarden/sdk/internal/jsontext"
)

// scanner reads JSON that has no white space. Once it is lost, what it returns means nothing.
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

// quoted returns what is between a string's quotes.
func (s *scanner) quoted() []byte {
	s.expect(`"`)
	for start := s.at; s.at < len(s.data); s.at++ {
		switch s.data[s.at] {
		case '\\':
			s.at++
		case '"':
			s.at++
			return s.data[start : s.at-1]
		}
	}
	s.at, s.lost = len(s.data), true
	return nil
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
	for depth := 0; s.at < len(s.data); {
		switch c := s.data[s.at]; {
		case c == '"':
			s.quoted()
			continue
		case depth == 0 && (c == ',' || c == '}' || c == ']'):
			return s.data[start:s.at:s.at]
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c <= ' ':
			s.lost = true
		}
		s.at++
	}
	s.lost = true
	return nil
}

// decode leaves a value to encoding/json.
func (s *scanner) decode(into any) { s.lost = json.Unmarshal(s.skip(), into) != nil || s.lost }
