//go:build !linux

package sandbox

import "io"

// image is the content that memories start with. The zero value is empty.
type image struct{ bytes []byte }

func newImage(content func() io.Reader, size int) (*image, error) {
	i := &image{bytes: make([]byte, size)}
	_, err := io.ReadFull(content(), i.bytes)
	return i, err
}

func (i *image) open(int) backing { return copyOf(i.bytes) }

func (i *image) close() {}
