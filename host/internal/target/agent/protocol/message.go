package protocol

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"reflect"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

const (
	// maxMessage bounds a request, and all the replies to one.
	maxMessage = 256 << 20
	// maxElements bounds the lists in them, since an element can take far more memory decoded than written.
	maxElements = 2 * ops.MaxEntries
	// A reply that lists no files gets far less of both, besides its data.
	maxPlainBytes, maxPlainElements = 16 << 20, 100_000
	// usualMessage is enough bytes for most requests, and for the replies to most.
	usualMessage = 512
)

// Greeting is what an agent says once it is ready. It proves the version, and that the program is undamaged.
func Greeting(program io.Reader) (string, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, program)
	return fmt.Sprintf("agent %d %08x", Version, sum.Sum32()), err
}

// request is a batch, or else asks for the content of the file Download, or for Nodes.
type request struct {
	ops.Batch
	Download string
	Nodes    *ops.NodeRequest
	// Watched asks for the live output of the batch's programs.
	Watched bool
	// Attach joins the batch's one program to the stream.
	Attach ops.Wiring
}

// A stream holds chunks: a length, and so many bytes.
const lengthSize = 4

func appendChunk(buffer, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(buffer, uint32(len(data))), data...)
}

func readLength(in io.Reader) (int, error) {
	var length [lengthSize]byte
	_, err := io.ReadFull(in, length[:])
	return int(binary.BigEndian.Uint32(length[:])), err
}

// decoder reads chunks within a budget.
type decoder struct {
	in              io.Reader
	bytes, elements int
}

func newDecoder(in io.Reader) *decoder {
	return &decoder{in: in, bytes: maxMessage, elements: maxElements}
}

// chunk reads a chunk of at most limit bytes.
func (d *decoder) chunk(limit int) (data []byte, err error) {
	length, err := readLength(d.in)
	if err != nil {
		return nil, err
	}
	if limit = min(limit, d.bytes); length > limit {
		return nil, malformed("%d bytes where at most %d may come", length, limit)
	}
	d.bytes -= length
	// Memory is taken as bytes arrive, not as they are announced. A stream may fill a window in any case.
	for len(data) < length && err == nil {
		grown := make([]byte, min(length, max(8*len(data), window)))
		_, err = io.ReadFull(d.in, grown[copy(grown, data):])
		data = grown
	}
	return data, err
}

// value reads a chunk into the zero value that into points at.
func (d *decoder) value(into any, byteLimit, elementLimit int) error {
	data, err := d.chunk(byteLimit)
	if err != nil {
		return err
	}
	elementLimit = min(elementLimit, d.elements)
	r := valueReader{data: data, elements: elementLimit}
	r.read(reflect.ValueOf(into).Elem())
	if len(r.data) > 0 {
		r.fail("%d bytes after a message", len(r.data))
	}
	d.elements -= elementLimit - r.elements
	return r.err
}

// appendMessage writes a chunk that holds the value which message points at.
func appendMessage(buffer []byte, message any) []byte {
	start := len(buffer)
	buffer = appendValue(appendChunk(buffer, nil), reflect.ValueOf(message).Elem())
	binary.BigEndian.PutUint32(buffer[start:], uint32(len(buffer)-start-lengthSize))
	return buffer
}

// appendReply writes four chunks: the reply, and then its data and a program's two outputs as they are.
func appendReply(buffer []byte, reply abi.Reply) []byte {
	data, exit := reply.Data, abi.Exit{}
	reply.Data = nil
	if reply.Exit != nil {
		exit = *reply.Exit
		bare := exit
		bare.Stdout, bare.Stderr = nil, nil
		reply.Exit = &bare
	}
	buffer = appendMessage(buffer, &reply)
	for _, chunk := range [][]byte{data, exit.Stdout, exit.Stderr} {
		buffer = appendChunk(buffer, chunk)
	}
	return buffer
}

// reply reads the reply to an operation, and holds it to what an honest one could be.
func (d *decoder) reply(to abi.Op) (reply abi.Reply, err error) {
	byteLimit, elementLimit := maxPlainBytes, maxPlainElements
	if to.Walk != nil || to.Glob != nil {
		byteLimit, elementLimit = maxMessage, ops.MaxEntries
	}
	if err := d.value(&reply, byteLimit, elementLimit); err != nil {
		return reply, err
	}
	exit := reply.Exit
	if exit == nil {
		exit = &abi.Exit{}
	}
	for _, field := range []*[]byte{&reply.Data, &exit.Stdout, &exit.Stderr} {
		if *field, err = d.chunk(ops.MaxData); err != nil {
			break
		}
	}
	return reply, err
}
