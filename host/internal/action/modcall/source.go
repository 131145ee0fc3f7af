package modcall

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	targetops "github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// locate returns the file or folder on the controller that an option names for reading.
func (s *callState) locate(option, entry string) (string, error) {
	name, use, err := s.controllerEntry(option, entry, false)
	if err != nil {
		return "", err
	}
	pos := s.argPos(option)
	if use.FirstWord {
		words, err := shellwords.Split(name)
		if err != nil {
			return "", diag.Errorf(pos, "%s cannot be split into words: %w", option, err)
		}
		name = append(words, "")[0]
	}
	if name == "" {
		return "", diag.Errorf(pos, "%s is empty", option).WithHint("give the path of a file on the controller")
	}
	path, tried := datafile.Find(s.SearchPath, use.Folder, name)
	if path == "" {
		problem := diag.Errorf(pos, "Could not find or access '%s' on the controller", name)
		problem.Cause = fs.ErrNotExist
		return "", problem.WithHint("it is not at %s", strings.Join(tried, " or "))
	}
	if s.Located != nil {
		s.Located(filepath.Clean(path))
	}
	return filepath.Clean(path), nil
}

func (s *callState) source(op *abi.Source) (abi.Reply, error) {
	path, err := s.locate(op.Option, op.Entry)
	if err != nil {
		return abi.Reply{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return abi.Reply{}, err
	}
	if op.Early && s.digestMeanwhile(path, info) {
		file := describe(path, info)
		file.Handle = s.newHandle(content{path: path})
		reply := abi.Reply{File: &file}
		targetops.EscapeNames(&reply)
		return reply, nil
	}
	file, err := s.offer(op, path, info)
	reply := abi.Reply{File: &file}
	if err == nil && info.IsDir() {
		reply.Files, err = s.walk(op, nil, path, "", []fs.FileInfo{info})
	}
	targetops.EscapeNames(&reply)
	return reply, err
}

// digestMeanwhile starts on a large file's digest, and reports whether it has. A call gets this for its first handle
// only, so that it cannot pile up work.
func (s *callState) digestMeanwhile(path string, info fs.FileInfo) bool {
	const large = 8 << 20
	if len(s.contents) > 0 || !info.Mode().IsRegular() || info.Size() < large {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if head, err := readHead(file); err != nil || vault.IsVault(head) {
		return false
	}
	go func() { _, _ = s.runner.digests.get(path, info) }() // Whoever asks for the digest meets the error again.
	return true
}

// walk appends what is under the folder root/relative. A link that leads nowhere, or back to one of the ancestors,
// stays a link.
func (s *callState) walk(op *abi.Source, files []abi.File, root, relative string, ancestors []fs.FileInfo) ([]abi.File, error) {
	entries, err := os.ReadDir(filepath.Join(root, relative))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := filepath.Join(relative, entry.Name())
		path := filepath.Join(root, name)
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		if entry.Type() == fs.ModeSymlink && !op.KeepLinks {
			target, err := os.Stat(path)
			if err == nil && !slices.ContainsFunc(ancestors, func(above fs.FileInfo) bool { return os.SameFile(above, target) }) {
				info = target
			}
		}
		file, err := s.offer(op, path, info)
		if err != nil {
			return nil, err
		}
		file.Path = filepath.ToSlash(name)
		files = append(files, file)
		if info.IsDir() {
			if files, err = s.walk(op, files, root, name, append(ancestors, info)); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// offer describes a controller path. A regular file gets a handle, and is read into memory only if it is a vault.
func (s *callState) offer(op *abi.Source, path string, info fs.FileInfo) (file abi.File, err error) {
	file = describe(path, info)
	switch file.Type {
	case abi.Directory:
		return file, nil
	case abi.Symlink:
		file.Target, err = os.Readlink(path)
		return file, err
	case "":
		return file, fmt.Errorf("%s is not a regular file, a folder or a link", path)
	}
	found, err := s.runner.digests.get(path, info)
	if err != nil {
		return file, err
	}
	if found.isVault && !op.KeepVault {
		plain, err := s.runner.opts.Loader.Read(path)
		s.hold(&file, plain)
		return file, err
	}
	file.Handle, file.Size, file.Checksum = s.newHandle(content{path: path}), found.size, found.sha1
	return file, nil
}

var (
	fileTypes   = map[fs.FileMode]abi.FileType{0: abi.Regular, fs.ModeDir: abi.Directory, fs.ModeSymlink: abi.Symlink}
	specialBits = map[fs.FileMode]uint32{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000}
)

// describe returns what a module may know of a controller path. The type is empty for a device, pipe or socket.
func describe(path string, info fs.FileInfo) abi.File {
	file := abi.File{
		Path: path, Type: fileTypes[info.Mode().Type()], Mode: uint32(info.Mode().Perm()),
		Size: info.Size(), Mtime: info.ModTime().UnixNano(),
	}
	for flag, bit := range specialBits {
		if info.Mode()&flag != 0 {
			file.Mode |= bit
		}
	}
	return file
}
