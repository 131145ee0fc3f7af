package module

import (
	"bytes"
	"encoding/json"

	"github.com/playwarden/playwarden/abi"
)

// decodeResponse reads the replies that describe files by itself, because they come in tens of thousands and
// encoding/json is slow in Wasm. It leaves to encoding/json any response with something that it does not know.
func decodeResponse(data []byte) (response abi.Response, err error) {
	s := scanner{data: data}
	if s.accept(`{"replies":`) {
		s.list(func() {
			response.Replies = append(response.Replies, abi.Reply{})
			s.reply(&response.Replies[len(response.Replies)-1])
		})
		if s.accept("}") && !s.lost && s.at == len(data) {
			return response, nil
		}
	}
	response = abi.Response{}
	err = json.Unmarshal(data, &response)
	return response, err
}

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
		key, _ := s.quoted()
		s.expect(":")
		field(key)
	})
}

// quoted returns what is between a string's quotes, and whether that has escapes.
func (s *scanner) quoted() (raw []byte, escaped bool) {
	s.expect(`"`)
	for start := s.at; s.at < len(s.data); s.at++ {
		switch s.data[s.at] {
		case '\\':
			escaped, s.at = true, s.at+1
		case '"':
			s.at++
			return s.data[start : s.at-1], escaped
		}
	}
	s.at, s.lost = len(s.data), true
	return nil, false
}

func (s *scanner) text() string {
	start := s.at
	raw, escaped := s.quoted()
	if !escaped {
		return string(raw)
	}
	var text string
	s.lost = s.lost || json.Unmarshal(s.data[start:s.at], &text) != nil
	return text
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

func (s *scanner) reply(r *abi.Reply) {
	s.object(func(key []byte) {
		switch string(key) {
		case "file":
			r.File = new(abi.File)
			s.file(r.File)
		case "files":
			s.list(func() {
				r.Files = append(r.Files, abi.File{})
				s.file(&r.Files[len(r.Files)-1])
			})
		case "path":
			r.Path = s.text()
		case "paths":
			s.list(func() { r.Paths = append(r.Paths, s.text()) })
		case "owner": // It is flat and has only numbers, so it ends at the first brace.
			end := s.at + bytes.IndexByte(s.data[s.at:], '}') + 1
			s.lost = s.lost || json.Unmarshal(s.data[s.at:end], &r.Owner) != nil
			s.at = end
		default:
			s.lost = true
		}
	})
}

func (s *scanner) file(f *abi.File) {
	s.object(func(key []byte) {
		if field := textField(f, key); field != nil {
			*field = s.text()
		} else {
			s.numberField(f, key)
		}
	})
}

func textField(f *abi.File, key []byte) *string {
	switch string(key) {
	case "path":
		return &f.Path
	case "type":
		return (*string)(&f.Type)
	case "user":
		return &f.User
	case "group":
		return &f.Group
	case "target":
		return &f.Target
	case "real":
		return &f.Real
	case "access":
		return &f.Access
	case "checksum":
		return &f.Checksum
	case "context":
		return &f.Context
	case "error":
		return &f.Error
	}
	return nil
}

func (s *scanner) numberField(f *abi.File, key []byte) {
	switch n := s.signed(); string(key) {
	case "mode":
		f.Mode = uint32(n)
	case "uid":
		f.UID = int(n)
	case "gid":
		f.GID = int(n)
	case "size":
		f.Size = n
	case "inode":
		f.Inode = uint64(n)
	case "device":
		f.Device = uint64(n)
	case "device_type":
		f.DeviceType = uint64(n)
	case "links":
		f.Links = int(n)
	case "blocks":
		f.Blocks = n
	case "block_size":
		f.BlockSize = n
	case "atime":
		f.Atime = n
	case "mtime":
		f.Mtime = n
	case "ctime":
		f.Ctime = n
	case "flags":
		f.Flags = new(uint32(n))
	case "generation":
		f.Generation = new(uint32(n))
	case "handle":
		f.Handle = int(n)
	default:
		s.lost = true
	}
}
