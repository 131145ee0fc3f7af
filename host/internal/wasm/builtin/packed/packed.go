// Package packed is the form in which the generated agents and SDKs are stored: each is one zstd frame.
//
// Go programs have their runtime and much of the standard library in common. So a binary can name another as its base,
// which zstd then uses as a dictionary. That halves what is stored.
package packed

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
)

// Library is the Go module on whose version the bytes of Pack depend.
const Library = "github.com/klauspost/compress"

// window must reach from a place in a binary to the same code in its base.
const window = 16 << 20

// Pack compresses a binary against its base, which may be nil. The same input always gives the same bytes.
func Pack(content, base []byte) ([]byte, error) {
	options := []zstd.EOption{
		zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window),
	}
	if base != nil {
		options = append(options, zstd.WithEncoderDictRaw(0, base))
	}
	encoder, err := zstd.NewWriter(nil, options...)
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(content, nil), nil
}

// Read unpacks a binary of a folder that entries describe. The frame's checksum shows damage, and a wrong base.
func Read(folder fs.FS, entries []index.Entry, name string) ([]byte, error) {
	i := slices.IndexFunc(entries, func(e index.Entry) bool { return e.File == name })
	if i < 0 {
		return nil, fmt.Errorf("%s is not in the index", name)
	}
	entry := entries[i]
	stored, packed := entry.StoredFile()
	frame, err := fs.ReadFile(folder, stored)
	if err != nil || !packed {
		return frame, err
	}
	options := []zstd.DOption{zstd.WithDecoderConcurrency(1)}
	if entry.Base != "" {
		// Leaving this entry out ends a circle of bases in a damaged index.
		base, err := Read(folder, slices.Delete(slices.Clone(entries), i, i+1), entry.Base)
		if err != nil {
			return nil, err
		}
		options = append(options, zstd.WithDecoderDictRaw(0, base))
	}
	decoder, err := zstd.NewReader(nil, options...)
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(frame, nil)
}
