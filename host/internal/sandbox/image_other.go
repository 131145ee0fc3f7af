//go:build !linux

package sandbox

import "bytes"

// image is the content that memories start with. The zero value is empty.
type image struct {
	size  int
	bytes []byte
}

func newImage(content []byte) *image { return &image{size: len(content), bytes: bytes.Clone(content)} }

func (i *image) open(int) (backing, error) { return copyOf(i.bytes), nil }

func (i *image) close() {}
