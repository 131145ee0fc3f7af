package module

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/playwarden/playwarden/abi"
)

// decodeCall and decodeResponse read the usual keys by themselves, because encoding/json is slow in Wasm. They leave
// to it any message with something that they do not know.
func decodeCall(data []byte) (call abi.ModuleCall, err error) {
	s := scanner{data: data}
	s.object(func(key []byte) {
		switch string(key) {
		case "plugin":
			call.Plugin = s.text()
		case "args":
			call.Args = s.skip()
		case "check":
			call.Check = string(s.skip()) == "true"
		case "diff":
			call.Diff = string(s.skip()) == "true"
		case "raw_on_terminal":
			call.RawOnTerminal = string(s.skip()) == "true"
		case "attachments":
			call.Attachments = string(s.skip()) == "true"
		case "verbosity":
			call.Verbosity = int(s.signed())
		case "facts":
			call.Facts = map[string]json.RawMessage{}
			s.sequence("{", "}", func() {
				name := s.text()
				s.expect(":")
				call.Facts[name] = s.skip()
			})
		default:
			s.lost = true
		}
	})
	if !s.whole() {
		call = abi.ModuleCall{}
		err = json.Unmarshal(data, &call)
	}
	return call, err
}

func decodeResponse(data []byte, replies int) (response abi.BulkResponse, err error) {
	s := scanner{data: data}
	response.Replies = slices.Grow(response.Replies, replies)
	s.expect(`{"replies":`)
	s.list(func() {
		response.Replies = append(response.Replies, abi.Reply{})
		s.reply(&response.Replies[len(response.Replies)-1])
	})
	if s.accept(`,"attached":`) {
		s.decode(&response.Attached)
	}
	s.expect("}")
	if !s.whole() {
		response = abi.BulkResponse{}
		err = json.Unmarshal(data, &response)
	}
	return response, err
}

var systemShape = shapeOf(reflect.TypeFor[*abi.SystemInfo]())

func (s *scanner) reply(r *abi.Reply) {
	s.object(func(key []byte) {
		switch string(key) {
		case "file":
			r.File = new(abi.File)
			s.file(r.File)
		case "files":
			// A folder may have so many that growing the list by steps would not fit the memory.
			if rest := s.data[s.at:]; len(rest) > 1<<20 && s.at < 64 {
				r.Files = make([]abi.File, 0, bytes.Count(rest, []byte(`{"path":`)))
			}
			s.list(func() {
				r.Files = append(r.Files, abi.File{})
				s.file(&r.Files[len(r.Files)-1])
			})
		case "path":
			r.Path = s.text()
		case "paths":
			s.list(func() { r.Paths = append(r.Paths, s.text()) })
		case "data":
			r.Data = s.bytes()
		case "owner":
			r.Owner = s.owner()
		case "exit":
			r.Exit = s.exit()
		case "error":
			r.Error = s.failure()
		case "system":
			systemShape.read(s, reflect.ValueOf(&r.System).Elem())
		case "space":
			s.decode(&r.Space)
		case "text":
			s.decode(&r.Text)
		case "count":
			r.Count = int(s.signed())
		default:
			s.lost = true
		}
	})
}

func (s *scanner) owner() *abi.Owner {
	o := new(abi.Owner)
	s.object(func(key []byte) {
		switch n := int(s.signed()); string(key) {
		case "uid":
			o.UID = n
		case "gid":
			o.GID = n
		case "self_uid":
			o.SelfUID = n
		case "self_gid":
			o.SelfGID = n
		case "umask":
			o.Umask = uint32(n)
		default:
			s.lost = true
		}
	})
	return o
}

func (s *scanner) exit() *abi.Exit {
	e := new(abi.Exit)
	s.object(func(key []byte) {
		switch string(key) {
		case "code":
			e.Code = int(s.signed())
		case "stdout":
			e.Stdout = s.bytes()
		case "stderr":
			e.Stderr = s.bytes()
		case "start":
			e.Start = s.signed()
		case "end":
			e.End = s.signed()
		case "zone":
			e.Zone = int(s.signed())
		case "guard":
			e.Guard = s.text()
		default:
			s.lost = true
		}
	})
	return e
}

func (s *scanner) failure() *abi.Error {
	e := new(abi.Error)
	s.object(func(key []byte) {
		switch string(key) {
		case "code":
			e.Code = abi.Code(s.text())
		case "errno":
			e.Errno = int(s.signed())
		case "message":
			e.Message = s.text()
		default:
			s.lost = true
		}
	})
	return e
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
