package pymodule

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/hex"
	"sync"
)

// source is a file's content, with what is worked out from it when that is first needed.
type source struct {
	data    []byte
	hash    func() string
	packed  func() []byte
	imports func() []importStatement

	usesPackageManager func() bool
}

func newSource(data []byte) *source {
	return &source{
		data:               data,
		hash:               sync.OnceValue(func() string { return hashOf(data) }),
		imports:            sync.OnceValue(func() []importStatement { return scanImports(string(data)) }),
		usesPackageManager: sync.OnceValue(func() bool { return packageManagerUse.Match(data) }),
		packed: sync.OnceValue(func() []byte {
			var packed bytes.Buffer
			w := zlib.NewWriter(&packed)
			_, _ = w.Write(data) // Memory can always be written.
			w.Close()
			return packed.Bytes()
		}),
	}
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
