package protocol

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

const (
	// maxMessage bounds a request, and all the replies to one.
	maxMessage = 256 << 20
	// maxElements bounds the lists in them, since an element can take far more memory decoded than written.
	maxElements = 2 * ops.MaxEntries
	// A reply that lists no files gets far less of both for its JSON.
	maxPlainBytes, maxPlainElements = 16 << 20, 100_000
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
	Download string           `json:"download,omitempty"`
	Nodes    *ops.NodeRequest `json:"nodes,omitempty"`
	// Watched asks for the live output of the batch's programs.
	Watched bool `json:"watched,omitempty"`
	// Attach joins the batch's one program to the stream.
	Attach ops.Wiring `json:"attach,omitempty"`
}

// A stream holds chunks: a length, and so many bytes.
func appendChunk(buffer, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(buffer, uint32(len(data))), data...)
}

func readLength(in io.Reader) (int, error) {
	var length [4]byte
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

func (d *decoder) json(into any, byteLimit, elementLimit int) error {
	data, err := d.chunk(byteLimit)
	if err != nil {
		return err
	}
	count := countElements(data)
	if elementLimit = min(elementLimit, d.elements); count > elementLimit {
		return malformed("lists with more than %d elements", elementLimit)
	}
	d.elements -= count
	if err := json.Unmarshal(data, into); err != nil {
		return malformed("%v", err)
	}
	return nil
}

// countElements counts the commas that part the elements of lists in a JSON text.
func countElements(data []byte) (count int) {
	var lists uint64 // a bit for each open bracket, set for a list
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if lists>>62 != 0 {
				return len(data) + maxElements // No honest message is so deep.
			}
			if lists <<= 1; c == '[' {
				lists |= 1
			}
		case c == ']' || c == '}':
			lists >>= 1
		case c == ',':
			count += int(lists & 1)
		}
	}
	return count
}

// appendReply writes four chunks: the reply as JSON, and then its data and a program's two outputs as they are.
func appendReply(buffer []byte, reply abi.Reply) []byte {
	data, exit := reply.Data, abi.Exit{}
	reply.Data = nil
	if reply.Exit != nil {
		exit = *reply.Exit
		bare := exit
		bare.Stdout, bare.Stderr = nil, nil
		reply.Exit = &bare
	}
	head, _ := json.Marshal(reply) // Its types always have a JSON form.
	for _, chunk := range [][]byte{head, data, exit.Stdout, exit.Stderr} {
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
	if err := d.json(&reply, byteLimit, elementLimit); err != nil {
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
