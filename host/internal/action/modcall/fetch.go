package modcall

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/homedir"
	targetops "github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/internal/leftover"
)

func (s *callState) fetch(ctx context.Context, op *abi.Fetch) (abi.Reply, error) {
	dir, name, err := s.fetchPlace(op)
	if err != nil {
		return abi.Reply{}, err
	}
	if !op.Peek {
		s.distrust(filepath.Join(dir, name))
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
func (s *callState) fetchPlace(op *abi.Fetch) (dir, name string, err error) {
	given, _, err := s.controllerPath(op.Option, true)
	if err != nil {
		return "", "", err
	}
	dir = s.writablePath(given)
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

// writablePath returns where the value of a writable option points on the controller.
func (s *callState) writablePath(given string) string {
	path := homedir.Expand(given)
	if !filepath.IsAbs(path) {
		return filepath.Join(s.Dir, path)
	}
	return path
}

func (s *callState) fetchInto(ctx context.Context, op *abi.Fetch, dir, name string) (abi.Reply, error) {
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
	sums := &fetchSums{sha1: sha1.New(), md5: md5.New()}
	var source []abi.File
	fill := func(w io.Writer) (err error) {
		if !op.Verify {
			return s.download(ctx, op.Path, io.MultiWriter(w, sums))
		}
		source, err = s.downloadVerified(ctx, op.Path, w, sums)
		return err
	}
	if op.Peek {
		err = sums.read(ctx, root, name)
	} else if err = replace(root, name, fill); err != nil {
		err = fmt.Errorf("cannot fetch %s to %s: %w", op.Path, path, err)
	}
	if err != nil {
		return abi.Reply{}, err
	}
	reply, err := sums.describe(root, name, path)
	reply.Files = source
	return reply, err
}

// downloadVerified copies the target's file to w, and describes it as a second, independent reading finds it. That
// reading takes a CRC, which costs a tenth of a SHA-1. If it agrees with the copy, so does the SHA-1.
func (s *callState) downloadVerified(ctx context.Context, path string, w io.Writer, sums *fetchSums) (source []abi.File, err error) {
	describe := func(ctx context.Context, checksum string) error {
		replies, err := s.mustDo(ctx, abi.Op{Stat: &abi.Stat{Path: path, Follow: true, Checksum: checksum}})
		if err == nil {
			source = []abi.File{*replies[0].File}
		}
		return err
	}
	crc := crc32.NewIEEE()
	both, bothCtx := errgroup.WithContext(ctx)
	both.Go(func() error { return s.download(bothCtx, path, io.MultiWriter(w, sums, crc)) })
	both.Go(func() error { return describe(bothCtx, "crc32") })
	if err := both.Wait(); err != nil {
		return nil, err
	}
	if source[0].Size != sums.size || source[0].Checksum != hex.EncodeToString(crc.Sum(nil)) {
		err = describe(ctx, "sha1")
		return source, err
	}
	source[0].Checksum = hex.EncodeToString(sums.sha1.Sum(nil))
	return source, nil
}

// replace gives a file new content in one step, so that a failure leaves the old file whole.
func replace(root *os.Root, name string, fill func(io.Writer) error) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666) // less the umask, this is a new file's final mode
	old, statErr := root.Stat(name)
	if statErr == nil {
		mode = 0o600
	}
	return atomicfile.Replace(root, name, mode, func(file *os.File) error {
		err := fill(targetops.WriteBack(file))
		if err != nil || statErr != nil {
			return err
		}
		return file.Chmod(old.Mode().Perm())
	})
}

// fetchSums takes a file's checksums as it passes. It gives up MD5 on a large one, where that is slower than the line.
type fetchSums struct {
	sha1, md5 hash.Hash
	size      int64
}

const md5Limit = 32 << 20

func (f *fetchSums) Write(p []byte) (int, error) {
	if f.size += int64(len(p)); f.size <= md5Limit {
		f.md5.Write(p)
	}
	return f.sha1.Write(p)
}

func (f *fetchSums) read(ctx context.Context, root *os.Root, name string) error {
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return targetops.Copy(ctx, f, file)
}

func (f *fetchSums) describe(root *os.Root, name, path string) (abi.Reply, error) {
	info, err := root.Stat(name)
	if err != nil {
		return abi.Reply{}, err
	}
	reply := abi.Reply{File: new(describe(path, info))}
	reply.File.Checksum = hex.EncodeToString(f.sha1.Sum(nil))
	if f.size <= md5Limit {
		reply.Data = hex.AppendEncode(nil, f.md5.Sum(nil))
	}
	return reply, nil
}
