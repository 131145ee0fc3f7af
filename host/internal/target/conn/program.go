package conn

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
)

// program is the agent for one platform.
type program struct {
	// name is its file's name on a target, which holds its hash.
	name string
	// unames are what "uname -sm" prints on that platform.
	unames   []string
	greeting string
	data     []byte
	// packed gives what to send, by the name of the target's program that unpacks it.
	packed map[string]func() []byte
}

func loadPrograms(find func(goarch string, web bool) ([]byte, string), web bool) (all []*program) {
	if find == nil {
		return nil
	}
	for _, platform := range []struct {
		goarch string
		unames []string
	}{{"amd64", []string{"Linux x86_64"}}, {"arm64", []string{"Linux aarch64", "Linux arm64"}}} {
		data, sum := find(platform.goarch, web)
		if data == nil {
			continue
		}
		p := &program{name: "agent-" + sum[:24], unames: platform.unames, data: data, packed: packings(data)}
		p.greeting, _ = protocol.Greeting(bytes.NewReader(data)) // Memory can always be read.
		all = append(all, p)
	}
	return all
}

// packings packs lightly, because higher levels take longer than they save. With these options nothing can fail.
func packings(data []byte) map[string]func() []byte {
	return map[string]func() []byte{
		"cat": func() []byte { return data },
		"gzip": sync.OnceValue(func() []byte {
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, 3)
			_, _ = w.Write(data)
			w.Close()
			return packed.Bytes()
		}),
		"zstd": sync.OnceValue(func() []byte {
			w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256<<10))
			return w.EncodeAll(data, make([]byte, 0, len(data)/2))
		}),
	}
}
