package sandbox

import (
	"bytes"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// image is the content that memories start with. The zero value is empty.
//
// It lives in a file in memory, which each machine maps copy-on-write, and so pays only for the pages that it changes.
// Where the system refuses that, machines get copies.
type image struct {
	bytes []byte
	// file is nil if it could not be made.
	file *os.File
}

var zeros [wasmfile.PageSize]byte

func newImage(content []byte) *image {
	i := &image{bytes: make([]byte, len(content))}
	fd, err := unix.MemfdCreate("playwarden-plugin", unix.MFD_CLOEXEC)
	if err == nil {
		i.file = os.NewFile(uintptr(fd), "plugin image")
		err = i.file.Truncate(int64(len(content)))
	}
	for at := 0; at < len(content); at += len(zeros) {
		if page := content[at : at+len(zeros)]; !bytes.Equal(page, zeros[:]) {
			copy(i.bytes[at:], page)
			if err == nil {
				_, err = i.file.WriteAt(page, int64(at))
			}
		}
	}
	if err != nil {
		i.close()
		i.file = nil
	}
	return i
}

// open returns a backing that can grow to limit bytes.
func (i *image) open(limit int) backing {
	if i.file != nil || len(i.bytes) == 0 {
		if m, err := i.mapInto(limit); err == nil {
			return m
		}
	}
	return copyOf(i.bytes)
}

func (i *image) mapInto(limit int) (*mapped, error) {
	space, err := unix.Mmap(-1, 0, limit, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	m := &mapped{space: space, image: i.bytes, usable: len(i.bytes)}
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
	image  []byte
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
		clear(page[copy(page, m.image[min(at, len(m.image)):]):])
	}
	return true
}

func (m *mapped) free() { _ = unix.Munmap(m.space) }
