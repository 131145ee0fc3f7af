package conn

import (
	"bytes"

	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// tail keeps the last bytes that it was given.
type tail []byte

func (t *tail) add(data []byte) {
	const keep = 1 << 10
	*t = append(*t, data[max(len(data)-keep, 0):]...)
	if extra := len(*t) - keep; extra > 0 {
		*t = append((*t)[:0], (*t)[extra:]...)
	}
}

// limitedBuffer keeps the first bytes that it is given, and drops the rest.
type limitedBuffer struct {
	data  bytes.Buffer
	limit int
	// relay, if set, gets a copy of what is kept, as this stream.
	relay  *ops.Relay
	stream int
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	room := b.limit - b.data.Len()
	b.data.Write(p[:min(len(p), room)])
	b.relay.Add(b.stream, p[:min(len(p), room)])
	return len(p), nil
}

func (b *limitedBuffer) Bytes() []byte { return b.data.Bytes() }
