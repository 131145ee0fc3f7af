//go:build !linux

package sandbox

import "bytes"

// image is the content that memories start with. The zero value is empty.
type image struct{ bytes []byte }

func newImage(content []byte) *image { return &image{bytes.Clone(content)} }

func (i *image) open(int) backing { return copyOf(i.bytes) }

func (i *image) close() {}
