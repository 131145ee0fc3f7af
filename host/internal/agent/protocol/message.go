package protocol

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/agent/ops"
)

const (
	// maxMessage bounds a request, and all the replies to one.
	maxMessage = 256 << 20
	// maxElements bounds the lists in them, since an element can take far more memory decoded than written.
	maxElements = 2 * ops.MaxEntries
)

// Greeting is what an agent says once it is ready. It proves the version, and that the program is undamaged.
func Greeting(program io.Reader) (string, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, program)
	return fmt.Sprintf("agent %d %08x", Version, sum.Sum32()), err
}

// request is a batch, or else asks for the content of the file Download.
type request struct {
	ops.Batch
	Download string `json:"download,omitempty"`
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

func (d *decoder) chunk() ([]byte, error) {
	length, err := readLength(d.in)
	if err != nil || length == 0 {
		return nil, err
	}
	if d.bytes -= length; d.bytes < 0 {
		return nil, malformed("a message of more than %d MiB", maxMessage>>20)
	}
	// Memory is taken as bytes arrive, not as they are announced.
	data := bytes.NewBuffer(make([]byte, 0, min(length, maxFrame)+bytes.MinRead))
	_, err = io.CopyN(data, d.in, int64(length))
	return data.Bytes(), err
}

func (d *decoder) json(into any) error {
	data, err := d.chunk()
	if err != nil {
		return err
	}
	if d.elements -= countElements(data); d.elements < 0 {
		return malformed("lists with more than %d elements", maxElements)
	}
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

func (d *decoder) reply() (reply abi.Reply, err error) {
	if err := d.json(&reply); err != nil {
		return reply, err
	}
	exit := reply.Exit
	if exit == nil {
		exit = &abi.Exit{}
	}
	for _, field := range []*[]byte{&reply.Data, &exit.Stdout, &exit.Stderr} {
		if *field, err = d.chunk(); err != nil {
			break
		}
	}
	return reply, err
}
