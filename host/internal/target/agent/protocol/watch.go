package protocol

import (
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// The replies to a request with Watched come after its programs' live output: a chunk for each piece, led by the
// number of its stream, and then an empty chunk.

func sendPieces(out io.Writer) ops.Watcher {
	return func(stream int, piece []byte) {
		// A broken stream fails the replies too.
		_, _ = out.Write(appendChunk(nil, append([]byte{byte(stream)}, piece...)))
	}
}

func receivePieces(in io.Reader, watch ops.Watcher) error {
	for watch != nil {
		chunk, err := newDecoder(in).chunk(1 + ops.MaxPiece)
		switch {
		case err != nil || len(chunk) == 0:
			return err
		case chunk[0] != abi.Stdout && chunk[0] != abi.Stderr:
			return malformed("output to the stream %d", chunk[0])
		}
		watch(int(chunk[0]), chunk[1:])
	}
	return nil
}
