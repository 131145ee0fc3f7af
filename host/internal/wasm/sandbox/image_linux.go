package sandbox

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// image is the content that memories start with. The zero value is empty.
//
// It lives in a file in memory, which each machine maps copy-on-write, and so pays only for the pages that it changes.
// Where the system refuses that, machines get copies.
type image struct {
	// bytes is a view of the file, which lasts as long as the image is referred to.
	bytes []byte
	// file is nil if it could not be made.
	file *os.File
}

var zeros [wasmfile.PageSize]byte

// newImage makes an image of so many bytes. It may open the content twice.
func newImage(content func() io.Reader, size int) (*image, error) {
	if i, err := imageInFile(content(), size); err == nil {
		return i, nil
	}
	i := &image{bytes: make([]byte, size)}
	_, err := io.ReadFull(content(), i.bytes)
	return i, err
}

// imageInFile writes only the pages that hold something, so that the others take no memory.
func imageInFile(content io.Reader, size int) (*image, error) {
	fd, err := unix.MemfdCreate("playwarden-plugin", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	i := &image{file: os.NewFile(uintptr(fd), "plugin image")}
	err = i.file.Truncate(int64(size))
	page := make([]byte, len(zeros))
	for at := 0; at < size && err == nil; at += len(page) {
		_, err = io.ReadFull(content, page)
		if err == nil && !bytes.Equal(page, zeros[:]) {
			_, err = i.file.WriteAt(page, int64(at))
		}
	}
	if err == nil {
		i.bytes, err = unix.Mmap(fd, 0, size, unix.PROT_READ, unix.MAP_SHARED)
	}
	if err != nil {
		i.close()
		return nil, err
	}
	runtime.AddCleanup(i, func(view []byte) { _ = unix.Munmap(view) }, i.bytes)
	return i, nil
}

// open returns a backing that can grow to limit bytes.
func (i *image) open(limit int) backing {
	if i.file != nil || len(i.bytes) == 0 {
		if m, err := i.mapInto(limit); err == nil {
			return m
		}
	}
	defer runtime.KeepAlive(i)
	return copyOf(i.bytes)
}

func (i *image) mapInto(limit int) (*mapped, error) {
	space, err := unix.Mmap(-1, 0, limit, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	m := &mapped{space: space, image: i, usable: len(i.bytes)}
	// A huge page would cost 2 MiB for the first byte that a guest touches.
	_ = unix.Madvise(space, unix.MADV_NOHUGEPAGE)
	if i.file != nil {
		_, err := unix.MmapPtr(int(i.file.Fd()), 0, unsafe.Pointer(&space[0]), uintptr(len(i.bytes)),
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

// keptBytes is the most memory that an idle machine keeps for itself.
const keptBytes = 1 << 20

// mapped is address space with an image at its start. The first usable bytes may be read and written.
type mapped struct {
	space  []byte
	image  *image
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

// rewind overwrites the pages that the guest has changed, if they are few. The next guest will want much the same ones,
// and a page fault costs many times as much as a copy. Otherwise it drops them, and the kernel shows the file again.
func (m *mapped) rewind(size int) bool {
	changed, ok := privatePages(m.space[:size], keptBytes)
	if !ok {
		return unix.Madvise(m.space[:size], unix.MADV_DONTNEED) == nil
	}
	for _, at := range changed {
		page := m.space[at : at+os.Getpagesize()]
		clear(page[copy(page, m.image.bytes[min(at, len(m.image.bytes)):]):])
	}
	return true
}

func (m *mapped) free() { _ = unix.Munmap(m.space) }
