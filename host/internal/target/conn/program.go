package conn

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/playwarden/playwarden/host/internal/target/agent/agentfile"
)

// program is the agent for one platform.
type program struct {
	// name is its file's name on a target, which holds its hash.
	name string
	// unames are what "uname -sm" prints on that platform.
	unames   []string
	greeting string
	size     int
	// packed gives what to send, by the name of the target's program that unpacks it.
	packed map[string]func() ([]byte, error)
}

func loadPrograms(find func(goarch string, web bool) *agentfile.File, web bool) (all []*program) {
	if find == nil {
		return nil
	}
	for _, platform := range []struct {
		goarch string
		unames []string
	}{{"amd64", []string{"Linux x86_64"}}, {"arm64", []string{"Linux aarch64", "Linux arm64"}}} {
		file := find(platform.goarch, web)
		if file == nil {
			continue
		}
		all = append(all, &program{
			name: "agent-" + file.Sum[:24], unames: platform.unames, greeting: file.Greeting, size: file.Size, packed: packings(file),
		})
	}
	return all
}

// packings makes each form when it is first asked for.
func packings(file *agentfile.File) map[string]func() ([]byte, error) {
	made := func(pack func([]byte) []byte) func() ([]byte, error) {
		return sync.OnceValues(func() ([]byte, error) {
			data, err := file.Read()
			if err != nil {
				return nil, err
			}
			return pack(data), nil
		})
	}
	forms := map[string]func() ([]byte, error){"cat": sync.OnceValues(file.Read), "gzip": made(packGzip), "zstd": made(packZstd)}
	if file.ReadZstd != nil {
		forms["zstd"] = sync.OnceValues(file.ReadZstd)
	}
	return forms
}

// packGzip packs lightly, because higher levels take longer than they save. With these options nothing can fail.
func packGzip(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, 3)
	_, _ = w.Write(data)
	w.Close()
	return packed.Bytes()
}

// packZstd is like packGzip.
func packZstd(data []byte) []byte {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256<<10))
	return w.EncodeAll(data, make([]byte, 0, len(data)/2))
}
