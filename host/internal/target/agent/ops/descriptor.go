package ops

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// openSized is Open that also gives the file's size. A regular file comes as a bare descriptor: an os.File would be
// offered to the poller, which doubles the system calls for the hundreds of small files that facts read.
func openSized(dir, path string) (file io.ReadSeekCloser, size int64, err error) {
	path = under(dir, path)
	fd, err := uninterrupted(func() (int, error) { return unix.Open(path, readFlags|unix.O_CLOEXEC, 0) })
	if err != nil {
		return nil, 0, pathError("open", path, err)
	}
	var st unix.Stat_t
	if unix.Fstat(fd, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFREG {
		return os.NewFile(uintptr(fd), path), st.Size, nil
	}
	return descriptor{fd, path}, st.Size, nil
}

// descriptor is an open regular file. It must be closed exactly once.
type descriptor struct {
	fd   int
	path string
}

func (d descriptor) Read(p []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return unix.Read(d.fd, p) })
	switch {
	case err != nil:
		return 0, pathError("read", d.path, err)
	case n == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return n, nil
}

func (d descriptor) Seek(offset int64, whence int) (int64, error) {
	at, err := unix.Seek(d.fd, offset, whence)
	return at, pathError("seek", d.path, err)
}

func (d descriptor) Close() error { return pathError("close", d.path, unix.Close(d.fd)) }

// uninterrupted repeats a system call that a signal has cut short, as can happen on FUSE and CIFS.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		n, err := call()
		if !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
