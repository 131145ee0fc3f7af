package pymodule

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/klauspost/compress/zlib"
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
		packed:             sync.OnceValue(func() []byte { return pack(data) }),
	}
}

// packers are reused, since making one takes longer than packing most files.
var packers = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

func pack(data []byte) []byte {
	var packed bytes.Buffer
	w := packers.Get().(*zlib.Writer)
	defer packers.Put(w)
	w.Reset(&packed)
	_, _ = w.Write(data) // Memory can always be written.
	w.Close()
	return packed.Bytes()
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
