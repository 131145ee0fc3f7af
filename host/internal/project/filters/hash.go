package filters

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"

	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

func hashFilters() table {
	fixed := func(name string) jinja.Func {
		return define(func(a *args) (any, error) { return digest(name, a.content(0)) }, "")
	}
	return table{
		"hash":          define(func(a *args) (any, error) { return digest(a.str(1), a.content(0)) }, "hashtype", "sha1"),
		"sha1 checksum": fixed("sha1"),
		"md5":           fixed("md5"),
		"to_uuid":       define(toUUID, "namespace", "361E6D51-FAEC-444A-9079-341386DA8E2E"),
	}
}

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384,
	"sha512": sha512.New, "sha512_224": sha512.New512_224, "sha512_256": sha512.New512_256,
	"sha3_224": func() hash.Hash { return sha3.New224() },
	"sha3_256": func() hash.Hash { return sha3.New256() },
	"sha3_384": func() hash.Hash { return sha3.New384() },
	"sha3_512": func() hash.Hash { return sha3.New512() },
	"blake2b":  func() hash.Hash { h, _ := blake2b.New512(nil); return h },
	"blake2s":  func() hash.Hash { h, _ := blake2s.New256(nil); return h },
}

var hashSpelling = strings.NewReplacer("sha-", "sha", "-", "_")

func digest(name, data string) (string, error) {
	create, ok := hashes[hashSpelling.Replace(strings.ToLower(name))]
	if !ok {
		return "", fmt.Errorf("unsupported hash type %q; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(hashes)), ", "))
	}
	h := create()
	h.Write([]byte(data))
	return hex.EncodeToString(h.Sum(nil)), nil
}

func toUUID(a *args) (any, error) {
	namespace, err := uuid.Parse(a.str(1))
	if err != nil {
		return nil, fmt.Errorf("the namespace %q is not a UUID", a.str(1))
	}
	return uuid.NewSHA1(namespace, []byte(a.content(0))).String(), nil
}
