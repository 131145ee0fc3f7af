package sandbox

import (
	"slices"

	"github.com/tetratelabs/wazero/api"
)

// backing holds the bytes of a linear memory, which start as a copy of an image.
type backing interface {
	// grow returns the first size bytes, or nil if the system has no more memory.
	grow(size int) []byte
	// rewind makes the first size bytes the image again, followed by zeros, and reports whether that worked.
	rewind(size int) bool
	free()
}

// linearMemory is a machine's memory as wazero sees it, and enforces the cap.
type linearMemory struct {
	backing backing
	limit   int
	// beforeGrowth is told by how many bytes the memory will grow, and may wait.
	beforeGrowth func(bytes int)
	// initial is the size of the image, and size the present one.
	initial, size int
	// exhausted says that the guest has been refused memory.
	exhausted bool
	rewinding bool
}

// Reallocate implements experimental.LinearMemory. wazero takes the memory's size from the slice that it gets, so a
// clone starts as large as its image, and rewind can shrink it.
func (l *linearMemory) Reallocate(size uint64) []byte {
	if l.rewinding || size < uint64(l.initial) {
		size = uint64(l.initial)
	}
	var content []byte
	if size <= uint64(l.limit) {
		if extra := int(size) - l.size; extra > 0 {
			l.beforeGrowth(extra)
		}
		content = l.backing.grow(int(size))
	}
	if content == nil {
		l.exhausted = true
		return nil
	}
	l.size = len(content)
	return content
}

// Free implements experimental.LinearMemory.
func (l *linearMemory) Free() {
	if l.backing != nil {
		l.backing.free()
		l.backing = nil
	}
}

// rewind restores the image's content and size, and reports whether that worked.
func (l *linearMemory) rewind(memory api.Memory) bool {
	if !l.backing.rewind(l.size) {
		return false
	}
	l.exhausted = false
	if l.size != l.initial {
		l.rewinding = true
		memory.Grow(1)
		l.rewinding = false
	}
	return int(memory.Size()) == l.initial
}

// copied is the backing that works anywhere: a slice on the heap.
type copied struct {
	content []byte
}

func copyOf(image []byte) *copied { return &copied{content: append([]byte{}, image...)} }

func (c *copied) grow(size int) []byte {
	if extra := size - len(c.content); extra > 0 {
		c.content = slices.Grow(c.content, extra)[:size]
	}
	return c.content[:size:size]
}

// rewind declines, because an idle machine would hold a whole copy, and a new one costs little more than copying.
func (c *copied) rewind(int) bool { return false }

func (c *copied) free() { c.content = nil }
