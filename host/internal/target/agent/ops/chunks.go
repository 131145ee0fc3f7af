package ops

import (
	"errors"
	"io"
)

// chunks gathers bytes of an unknown number in buffers of one size. One buffer that doubles would take three times their
// size, and a result would then keep up to twice their size.
type chunks struct {
	buffers []*copyBuffer
	size    int
}

func (c *chunks) readFrom(in io.Reader) error {
	const each = len(copyBuffer{})
	for {
		if c.size == len(c.buffers)*each {
			c.buffers = append(c.buffers, copyBuffers.Get().(*copyBuffer))
		}
		n, err := in.Read(c.buffers[len(c.buffers)-1][c.size%each:])
		c.size += n
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// take returns all the bytes, and starts afresh.
func (c *chunks) take() []byte {
	data := make([]byte, 0, c.size)
	for _, buffer := range c.buffers {
		data = append(data, buffer[:min(len(buffer), c.size-len(data))]...)
	}
	if len(c.buffers) > 0 { // Most outputs need one. The pool would keep more from being collected.
		copyBuffers.Put(c.buffers[0])
	}
	*c = chunks{}
	return data
}
