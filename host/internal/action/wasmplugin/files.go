package wasmplugin

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
)

// locateFiles makes absolute the paths that the user gave to options marked controller, and opens them to the call.
func (s *session) locateFiles(checked argspec.Result) error {
	for _, option := range s.plugin.Spec.Options {
		given := checked.Args.Value(option.Name)
		if option.Controller == nil || given == nil || given == "" || !slices.Contains(checked.Given, option.Name) {
			continue
		}
		path, tried := datafile.Find(s.current.SearchPath, option.Controller.Folder, value.Str(given))
		if path == "" {
			return diag.Errorf(s.current.Pos, "cannot find the file %q", value.Str(given)).WithHint("it is none of %s", strings.Join(tried, ", "))
		}
		checked.Args.Set(option.Name, path)
		s.named = append(s.named, path)
	}
	return nil
}

// admitFile returns the real path of a file that the plugin may read, and whether one of the call's options names it.
func (s *session) admitFile(name string) (path string, named bool, err error) {
	if !filepath.IsAbs(name) {
		name = s.current.SearchPath[0] + "/" + name
	}
	path, unresolved := realPath(name)
	covers := func(granted string) bool {
		top, _ := realPath(granted) // A path that is not there covers nothing that is.
		rest, err := filepath.Rel(top, path)
		return err == nil && filepath.IsLocal(rest)
	}
	named = slices.ContainsFunc(s.named, covers)
	if granted, all := s.plugin.Named(abi.CapRead); !named && !all && !slices.ContainsFunc(granted, covers) {
		return "", false, s.lacks(abi.CapRead, "read", path)
	}
	// Beyond the part that could be resolved, ".." may have been followed by a link, so that path is never opened.
	return path, named, unresolved
}

// realPath resolves links and "..". If that fails, it also returns how far it got, with the rest joined on.
func realPath(name string) (string, error) {
	path, err := filepath.EvalSymlinks(name)
	for head := name; path == ""; {
		head = head[:max(strings.LastIndexByte(head, '/'), 0)]
		if resolved, err := filepath.EvalSymlinks(cmp.Or(head, "/")); err == nil || head == "" {
			path = filepath.Join("/", resolved, name[len(head):])
		}
	}
	return path, err
}

// read opens a vault only if the user named the file in this call: a grant for a folder is no grant of the password.
func (s *session) read(op *abi.Read, room int) ([]byte, error) {
	if op.Handle != 0 || op.Offset != 0 || op.Length != 0 {
		return nil, s.overstep("used handle, offset or length to read a file, which only modules can")
	}
	path, named, err := s.admitFile(op.Path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // A pipe would never open.
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	case info.Size() > int64(room):
		return nil, errTooLarge
	}
	if s.current.NoteRead != nil {
		s.current.NoteRead(path)
	}
	if named {
		return s.Files.Read(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	return readUpTo(file, room)
}

func readUpTo(r io.Reader, room int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(room)+1))
	if len(data) > room {
		return nil, errTooLarge
	}
	return data, err
}
