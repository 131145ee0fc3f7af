package modcall

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/datafile"
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/internal/leftover"
)

func (s *session) fetch(ctx context.Context, op *abi.Fetch) (abi.Reply, error) {
	dir, name, err := s.fetchPlace(op)
	if err != nil {
		return abi.Reply{}, err
	}
	if !op.Peek {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return abi.Reply{}, err
		}
	}
	reply, err := s.fetchInto(ctx, op, dir, name)
	if op.Peek && errors.Is(err, fs.ErrNotExist) {
		return abi.Reply{File: &abi.File{Path: filepath.Join(dir, name), Type: abi.Absent}}, nil
	}
	return reply, err
}

// fetchPlace returns a folder that the user chose, and the file's name within it. Only the name can come from the
// module or the target.
func (s *session) fetchPlace(op *abi.Fetch) (dir, name string, err error) {
	given, _, err := s.controllerPath(op.Option, true)
	if err != nil {
		return "", "", err
	}
	dir = datafile.ExpandHome(given)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Dir, dir)
	}
	inside := strings.TrimLeft(op.Path, "/")
	switch {
	case !op.Flat:
		name = filepath.Join(s.Host, inside)
	case strings.HasSuffix(given, "/"):
		inside = filepath.Base(inside)
		name = inside
	default:
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		return filepath.Dir(dir), filepath.Base(dir), nil
	}
	if !filepath.IsLocal(inside) || !filepath.IsLocal(name) || filepath.Clean(inside) == "." {
		return "", "", diag.Errorf(s.argPos(op.Option), "fetching %q from %s would write outside its folder in %s", op.Path, s.Host, dir).
			WithHint("name the file by its absolute path")
	}
	return dir, name, nil
}

func (s *session) fetchInto(ctx context.Context, op *abi.Fetch, dir, name string) (abi.Reply, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return abi.Reply{}, err
	}
	defer root.Close()
	path := filepath.Join(dir, name)
	leftover.Clear(filepath.Dir(path))
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return abi.Reply{}, diag.Errorf(s.argPos(op.Option), "%s exists on the controller, and is not a regular file", path).
			WithHint("to fetch into a folder with flat, end its path with a slash")
	}
	if !op.Peek {
		if err := replace(root, name, func(w io.Writer) error { return s.download(ctx, op.Path, w) }); err != nil {
			return abi.Reply{}, fmt.Errorf("cannot fetch %s to %s: %w", op.Path, path, err)
		}
	}
	return describeFetched(root, name, path)
}

// replace gives a file new content in one step, so that a failure leaves the old file whole.
func replace(root *os.Root, name string, fill func(io.Writer) error) (err error) {
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666) // less the umask, this is a new file's final mode
	old, statErr := root.Stat(name)
	if statErr == nil {
		mode = 0o600
	}
	temporary := filepath.Join(filepath.Dir(name), leftover.Prefix()+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil && statErr == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	return nil
}

func describeFetched(root *os.Root, name, path string) (abi.Reply, error) {
	file, err := root.Open(name)
	if err != nil {
		return abi.Reply{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return abi.Reply{}, err
	}
	sha1Sum, md5Sum := sha1.New(), md5.New()
	if _, err := io.Copy(io.MultiWriter(sha1Sum, md5Sum), file); err != nil {
		return abi.Reply{}, err
	}
	described := describe(path, info)
	described.Checksum = hex.EncodeToString(sha1Sum.Sum(nil))
	return abi.Reply{File: &described, Data: hex.AppendEncode(nil, md5Sum.Sum(nil))}, nil
}
