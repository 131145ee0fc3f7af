package sandbox

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"sync"
	"unsafe"
)

// The kernel's page map has eight bytes for each page, with these bits among them.
const (
	pageEntrySize = 8
	pageOfFile    = 1 << 61
	pageSwapped   = 1 << 62
	pagePresent   = 1 << 63
	// widestScan is the most memory whose page map is worth reading.
	widestScan = 64 << 20
)

// pageMap is nil where the system has none, or one that does not tell the truth.
var pageMap = sync.OnceValue(func() *os.File {
	file, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return nil
	}
	if !tellsChanges(file) {
		file.Close()
		return nil
	}
	return file
})

// tellsChanges tries the page map on a memory in which it knows what has changed.
func tellsChanges(file *os.File) bool {
	probe, err := imageInFile(bytes.NewReader(zeros[:]), len(zeros))
	if err != nil {
		return false
	}
	defer probe.close()
	m, ok := probe.open(2 * len(zeros)).(*mapped)
	if !ok {
		return false
	}
	defer m.free()
	memory := m.grow(2 * len(zeros))
	if memory == nil {
		return false
	}
	memory[0], memory[len(zeros)] = 1, 1
	changed, ok := readPrivatePages(file, memory, len(memory))
	return ok && slices.Equal(changed, []int{0, len(zeros)})
}

// privatePages returns the offsets of the pages that a private mapping holds as its own, and which so may differ from
// what it maps. It fails if they cannot be known, or take more than limit bytes.
func privatePages(memory []byte, limit int) ([]int, bool) {
	if len(memory) > widestScan || pageMap() == nil {
		return nil, false
	}
	return readPrivatePages(pageMap(), memory, limit)
}

var entryBuffers = sync.Pool{New: func() any { return new([]byte) }}

func readPrivatePages(file *os.File, memory []byte, limit int) ([]int, bool) {
	pageSize := os.Getpagesize()
	first := uintptr(unsafe.Pointer(unsafe.SliceData(memory))) / uintptr(pageSize)
	buffer, size := entryBuffers.Get().(*[]byte), len(memory)/pageSize*pageEntrySize
	defer entryBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], size)
	entries := (*buffer)[:size]
	if _, err := file.ReadAt(entries, int64(first)*pageEntrySize); err != nil {
		return nil, false
	}
	offsets := make([]int, 0, 128)
	for page := range len(memory) / pageSize {
		entry := binary.NativeEndian.Uint64(entries[page*pageEntrySize:])
		if entry&(pagePresent|pageSwapped) != 0 && entry&pageOfFile == 0 {
			offsets = append(offsets, page*pageSize)
		}
	}
	return offsets, len(offsets)*pageSize <= limit
}
