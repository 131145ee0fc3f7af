package ops

import (
	"context"
	"encoding/hex"
	"io"

	"github.com/playwarden/playwarden/abi"
)

// Checksum returns the digest of content that is in no file, as Stat would give it.
func Checksum(ctx context.Context, content io.Reader, algorithm string) (string, error) {
	if digests[algorithm] == nil {
		return "", failure(abi.CodeFailed, "there is no checksum %q", algorithm)
	}
	digest := digests[algorithm]()
	err := Copy(ctx, digest, content)
	return hex.EncodeToString(digest.Sum(nil)), err
}
