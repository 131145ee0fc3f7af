//go:build slow

package conn

import (
	"io"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

// BenchmarkTransfer moves a file to a target and back, in memory on both sides.
func BenchmarkTransfer(b *testing.B) {
	const size = 256 << 20
	target := newServer(b).fresh(nil)
	do(b, target, ping)
	b.Run("upload", func(b *testing.B) {
		b.SetBytes(size)
		zeros := readerFunc(func(p []byte) (int, error) { return len(p), nil })
		for b.Loop() {
			must(target.Do(b.Context(), Batch{
				Ops:     []abi.Op{{Write: &abi.Write{Path: "big", Handle: 1}}},
				Content: func(int) (io.ReadCloser, error) { return io.NopCloser(io.LimitReader(zeros, size)), nil },
			}))
		}
	})
	b.Run("download", func(b *testing.B) {
		b.SetBytes(size)
		for b.Loop() {
			check(b, target.Download(b.Context(), "big", io.Discard))
		}
	})
}

func BenchmarkLogin(b *testing.B) {
	target := newServer(b).fresh(nil)
	do(b, target, ping)
	for b.Loop() {
		target.Reset()
		do(b, target, ping)
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	target := newServer(b).fresh(nil)
	do(b, target, ping)
	for b.Loop() {
		do(b, target, abi.Op{Stat: &abi.Stat{Path: "/etc/passwd", Checksum: "sha1"}})
	}
}
