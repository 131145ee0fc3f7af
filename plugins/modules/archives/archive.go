package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// readAhead is the least that one read of an archive asks for.
const readAhead = 256 << 10

var errNeedsWriting = errors.New("that cannot be done in check mode")

// archive is the file to unpack. It is on the controller while it has a Handle, and otherwise on the target.
type archive struct {
	abi.File
	call *module.Call
	// scratch is a temporary folder on the target, if one was needed.
	scratch string

	buffer []byte
	offset int64
}

func (a *archive) fromController(decrypt bool) error {
	reply, err := a.call.Do(abi.Op{Source: &abi.Source{Option: "src", KeepVault: !decrypt}})
	if err != nil {
		return err
	}
	return a.take(reply.File)
}

func (a *archive) fromTarget(path string) error {
	if strings.HasPrefix(path, "~") { // The engine expands src only under remote_src, and not under copy.
		reply, err := a.call.Do(abi.Op{Expand: &abi.Expand{Text: path}})
		if err != nil {
			return err
		}
		path = reply.Path
	}
	file, err := a.call.Stat(path)
	if err != nil {
		return err
	}
	return a.take(file)
}

func (a *archive) take(file *abi.File) error {
	switch a.File = *file; file.Type {
	case abi.Regular:
		return nil
	case abi.Absent:
		return module.Fail("Source '%s' does not exist", file.Path)
	}
	return fmt.Errorf("%s is a %s, and not an archive", file.Path, file.Type)
}

func (a *archive) download(url string, validateCerts bool) error {
	path, err := a.temporary()
	if err != nil {
		return err
	}
	r, err := a.call.HandOver("ansible.builtin.get_url", map[string]any{"url": url, "dest": path, "validate_certs": validateCerts})
	if err != nil {
		return fmt.Errorf("src is a URL, which cannot be downloaded: %w", err)
	}
	var failed bool
	if decodeKey(r, "failed", &failed); failed {
		var msg string
		decodeKey(r, "msg", &msg)
		return fmt.Errorf("src could not be downloaded: %s", msg)
	}
	return a.fromTarget(path)
}

// decodeKey leaves v alone if another module's result lacks the key.
func decodeKey(r *module.Result, key string, v any) {
	value, _ := r.Get(key)
	if raw, ok := value.(json.RawMessage); ok {
		_ = json.Unmarshal(raw, v)
	}
}

// temporary returns a path on the target that discard removes.
func (a *archive) temporary() (string, error) {
	if a.call.Check {
		return "", errNeedsWriting
	}
	reply, err := a.call.Do(abi.Op{Temp: &abi.Temp{Scratch: true, Directory: true}})
	if err != nil {
		return "", err
	}
	a.scratch = reply.Path
	return a.scratch + "/source", nil
}

// argument returns the archive's path on the target, in a form that no program takes for an option or a host.
// It uploads the archive if it is not there yet.
func (a *archive) argument() (string, error) {
	if a.Handle != 0 {
		path, err := a.temporary()
		if err != nil {
			return "", err
		}
		if _, err := a.call.Do(abi.Op{Write: &abi.Write{Path: path, Handle: a.Handle}}); err != nil {
			return "", err
		}
		a.Path, a.Handle = path, 0
	}
	return plainPath(a.Path), nil
}

func plainPath(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return "./" + path
}

func (a *archive) discard() error {
	if a.scratch == "" {
		return nil
	}
	_, err := a.call.Do(abi.Op{Remove: &abi.Remove{Path: a.scratch, Recursive: true}})
	return err
}

// ReadAt implements io.ReaderAt, wherever the archive is.
func (a *archive) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		if offset < a.offset || offset >= a.offset+int64(len(a.buffer)) {
			if err := a.fill(offset, len(p)-n); err != nil {
				return n, err
			}
		}
		copied := copy(p[n:], a.buffer[offset-a.offset:])
		n, offset = n+copied, offset+int64(copied)
	}
	return n, nil
}

func (a *archive) fill(offset int64, wanted int) error {
	read := &abi.Read{Handle: a.Handle, Offset: offset, Length: readAhead}
	if offset == 0 {
		read.Length = int64(wanted) // Most often only the head is wanted.
	}
	if a.Handle == 0 {
		read.Path = a.Path
	}
	reply, err := a.call.Do(abi.Op{Read: read})
	if a.buffer, a.offset = reply.Data, offset; len(a.buffer) == 0 {
		return cmp.Or(err, io.EOF)
	}
	return nil
}
