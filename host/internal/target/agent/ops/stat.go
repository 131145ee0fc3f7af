package ops

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

const labelAttribute = "security.selinux"

var fileTypes = map[uint32]abi.FileType{
	unix.S_IFREG: abi.Regular, unix.S_IFDIR: abi.Directory, unix.S_IFLNK: abi.Symlink, unix.S_IFBLK: abi.BlockDevice,
	unix.S_IFCHR: abi.CharDevice, unix.S_IFIFO: abi.Pipe, unix.S_IFSOCK: abi.Socket,
}

var digests = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New,
	"sha384": sha512.New384, "sha512": sha512.New, "crc32": func() hash.Hash { return crc32.NewIEEE() },
	"sha3_224": func() hash.Hash { return sha3.New224() }, "sha3_256": func() hash.Hash { return sha3.New256() },
	"sha3_384": func() hash.Hash { return sha3.New384() }, "sha3_512": func() hash.Hash { return sha3.New512() },
}

func (c *batchRun) stat(op abi.Stat) (*abi.File, error) {
	if op.Checksum != "" && digests[op.Checksum] == nil {
		return nil, failure(abi.CodeFailed, "there is no checksum %q", op.Checksum)
	}
	if op.Join != nil {
		return DescribeContent(c.ctx, c.join(op.Join, new(int)), op.Checksum)
	}
	path := c.abs(op.Path)
	file, err := inspect(path, op.Follow)
	if err != nil {
		return nil, err
	}
	file.Path = op.Path
	if op.Resolve {
		file.Real = realPath(path)
	}
	if file.Type == abi.Absent {
		return file, nil
	}
	file.User, file.Group = c.userByID(file.UID).name(), c.groupByID(file.GID).name()
	file.Access = access(path)
	if op.Follow && file.Real != "" {
		path = file.Real
	}
	if label, err := attribute(path, labelAttribute); err == nil {
		file.Context = strings.TrimRight(string(label), "\x00")
	}
	if op.Flags && hasFlags(file.Type) {
		file.Flags, file.Generation = inodeFlags(path)
	}
	if op.Checksum != "" && file.Type == abi.Regular && strings.Contains(file.Access, "r") {
		if file.Checksum, err = c.checksum(path, digests[op.Checksum]()); err != nil {
			return nil, err
		}
	}
	return file, nil
}

// inspect describes a path as far as its inode and its link's text tell.
func inspect(path string, follow bool) (*abi.File, error) {
	file := &abi.File{Path: path, Type: abi.Absent}
	var st unix.Stat_t
	err := unix.Lstat(path, &st)
	if err == nil && st.Mode&unix.S_IFMT == unix.S_IFLNK {
		file.Real = realPath(path)
		if follow {
			err = unix.Stat(path, &st)
		} else {
			file.Target, err = os.Readlink(path)
		}
	}
	if missing(err) {
		return file, nil
	}
	if err != nil {
		return nil, pathError("stat", path, err)
	}
	mode := widen[uint32](st.Mode)
	file.Type, file.Mode = fileTypes[mode&unix.S_IFMT], mode&0o7777
	file.UID, file.GID, file.Size = int(st.Uid), int(st.Gid), st.Size
	file.Inode, file.Device, file.DeviceType = st.Ino, widen[uint64](st.Dev), widen[uint64](st.Rdev)
	file.Links, file.Blocks, file.BlockSize = int(st.Nlink), st.Blocks, widen[int64](st.Blksize)
	file.Atime, file.Mtime, file.Ctime = st.Atim.Nano(), st.Mtim.Nano(), st.Ctim.Nano()
	return file, nil
}

type integer interface {
	uint16 | int32 | uint32 | int64 | uint64
}

// widen converts a field whose type differs between platforms.
func widen[To, From integer](n From) To { return To(n) }

func hasFlags(t abi.FileType) bool { return t == abi.Regular || t == abi.Directory }

func access(path string) string {
	var letters []byte
	for i, bit := range []uint32{unix.R_OK, unix.W_OK, unix.X_OK} {
		if unix.Access(path, bit) == nil {
			letters = append(letters, "rwx"[i])
		}
	}
	return string(letters)
}

// realPath resolves the links in a path as far as they lead. Unlike filepath.EvalSymlinks, it accepts a dead end.
func realPath(path string) string {
	const maxLinks = 40
	resolved := "/"
	if !filepath.IsAbs(path) {
		resolved, _ = unix.Getwd()
	}
	pending := strings.Split(path, "/")
	for links := 0; len(pending) > 0; {
		next := filepath.Join(resolved, pending[0])
		pending = pending[1:]
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		pending = append(strings.Split(target, "/"), pending...)
	}
	return resolved
}

func (c *batchRun) checksum(path string, digest hash.Hash) (string, error) {
	file, err := Open("", path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if err := Copy(c.ctx, digest, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}

// attribute reads an extended attribute, without following a link.
func attribute(path, name string) ([]byte, error) {
	size, err := unix.Lgetxattr(path, name, nil)
	if err != nil || size == 0 {
		return nil, err
	}
	data := make([]byte, size)
	size, err = unix.Lgetxattr(path, name, data)
	return data[:max(size, 0)], err
}
