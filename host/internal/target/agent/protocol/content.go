package protocol

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// sendContent streams a file as chunks, an empty chunk, and a reply that says whether it could be read to its end.
// It returns only the errors of out.
func sendContent(out io.Writer, open func() (io.ReadCloser, error)) error {
	frame := frames.Get().(*[headerSize + maxFrame]byte)
	defer frames.Put(frame)
	var tail []byte
	content, err := open()
	if err == nil {
		defer content.Close()
	}
	for err == nil {
		n := 0
		for end := maxFrame - lengthSize; n < end && err == nil; {
			var more int
			more, err = content.Read(frame[lengthSize+n : maxFrame])
			n += more
		}
		if n == 0 {
			break
		}
		binary.BigEndian.PutUint32(frame[:], uint32(n))
		if err != nil {
			tail = frame[:lengthSize+n]
		} else if _, err := out.Write(frame[:lengthSize+n]); err != nil {
			return err
		}
	}
	var outcome abi.Reply
	if !errors.Is(err, io.EOF) {
		outcome.Error = ops.Describe(err)
	}
	_, err = out.Write(appendReply(appendChunk(tail, nil), outcome))
	return err
}

// contentReader reads what sendContent wrote. The sender's failure comes as an *abi.Error.
type contentReader struct {
	in   io.Reader
	left int
	err  error
	// last is the reply that ended the content.
	last *abi.Reply
}

func (r *contentReader) Read(p []byte) (n int, err error) {
	if r.left == 0 && r.err == nil {
		if r.left, r.err = readLength(r.in); r.left == 0 && r.err == nil {
			r.err = r.outcome()
		}
	}
	if r.err != nil {
		return 0, r.err
	}
	n, r.err = r.in.Read(p[:min(len(p), r.left)])
	r.left -= n
	return n, r.err
}

func (r *contentReader) outcome() error {
	reply, err := newDecoder(r.in).reply(abi.Op{})
	if err != nil {
		return err
	}
	if r.last = &reply; reply.Error != nil {
		return reply.Error
	}
	return io.EOF
}

// streams reports whether an operation is followed by content.
func streams(op abi.Op) bool { return ops.Handle(op) != 0 }
