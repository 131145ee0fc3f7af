package sandbox

import (
	"bytes"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/host/internal/sandbox/wasmfile"
)

// image is the content that memories start with. The zero value is empty.
//
// It lives in a file in memory, which each machine maps copy-on-write, and so pays only for the pages that it changes.
// Where the system refuses that, machines get copies.
type image struct {
	size int
	// One of file and bytes holds the content.
	file  *os.File
	bytes []byte
}

func newImage(content []byte) *image {
	if fd, err := unix.MemfdCreate("playwarden-plugin", unix.MFD_CLOEXEC); err == nil {
		file := os.NewFile(uintptr(fd), "plugin image")
		if writeSparse(file, content) == nil {
			return &image{size: len(content), file: file}
		}
		file.Close()
	}
	return &image{size: len(content), bytes: bytes.Clone(content)}
}

var zeroPage [wasmfile.PageSize]byte

func writeSparse(file *os.File, content []byte) error {
	for at := 0; at < len(content); at += len(zeroPage) {
		if page := content[at : at+len(zeroPage)]; !bytes.Equal(page, zeroPage[:]) {
			if _, err := file.WriteAt(page, int64(at)); err != nil {
				return err
			}
		}
	}
	return file.Truncate(int64(len(content)))
}

// open returns a backing that can grow to limit bytes.
func (i *image) open(limit int) (backing, error) {
	if i.bytes != nil {
		return copyOf(i.bytes), nil
	}
	if m, err := i.mapInto(limit); err == nil {
		return m, nil
	}
	content := make([]byte, i.size)
	if i.size > 0 {
		if _, err := i.file.ReadAt(content, 0); err != nil {
			return nil, err
		}
	}
	return &copied{content}, nil
}

func (i *image) mapInto(limit int) (*mapped, error) {
	space, err := unix.Mmap(-1, 0, limit, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	m := &mapped{space: space, usable: i.size}
	// A huge page would cost 2 MiB for the first byte that a guest touches.
	_ = unix.Madvise(space, unix.MADV_NOHUGEPAGE)
	if i.size > 0 {
		_, err := unix.MmapPtr(int(i.file.Fd()), 0, unsafe.Pointer(&space[0]), uintptr(i.size),
			unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_FIXED)
		if err != nil {
			m.free()
			return nil, err
		}
	}
	return m, nil
}

func (i *image) close() {
	if i.file != nil {
		i.file.Close()
	}
}

// mapped is address space with an image at its start. The first usable bytes may be read and written.
type mapped struct {
	space  []byte
	usable int
}

func (m *mapped) grow(size int) []byte {
	if size > m.usable {
		if unix.Mprotect(m.space[m.usable:size], unix.PROT_READ|unix.PROT_WRITE) != nil {
			return nil
		}
		m.usable = size
	}
	return m.space[:size:size]
}

// rewind drops the private pages, after which the kernel shows the file again, and zeros beyond it.
func (m *mapped) rewind(size int) bool {
	return unix.Madvise(m.space[:size], unix.MADV_DONTNEED) == nil
}

func (m *mapped) free() { _ = unix.Munmap(m.space) }
