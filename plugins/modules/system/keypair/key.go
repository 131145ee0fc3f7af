package keypair

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
)

// publicKey is a line of a .pub file.
type publicKey struct {
	algorithm, data, comment string
}

// parseKey returns nil for what is not a key.
func parseKey(line string) *publicKey {
	algorithm, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	data, comment, _ := strings.Cut(rest, " ")
	key := &publicKey{algorithm, data, comment}
	if fields := key.fields(); len(fields) < 2 || string(fields[0]) != algorithm {
		return nil
	}
	return key
}

func (k *publicKey) line() string {
	return strings.TrimSpace(k.algorithm+" "+k.data+" "+k.comment) + "\n"
}

func (k *publicKey) blob() []byte {
	blob, _ := base64.StdEncoding.DecodeString(k.data) // parseKey finds no fields in what is not base64.
	return blob
}

// fields splits the key into the strings of RFC 4253.
func (k *publicKey) fields() (fields [][]byte) {
	for rest := k.blob(); len(rest) >= 4; {
		size := uint64(binary.BigEndian.Uint32(rest))
		rest = rest[4:]
		if size > uint64(len(rest)) {
			return nil
		}
		fields, rest = append(fields, rest[:size]), rest[size:]
	}
	return fields
}

func (k *publicKey) fingerprint() string {
	sum := sha256.Sum256(k.blob())
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// kind returns the key's type as ssh-keygen takes it, and its bits.
func (k *publicKey) kind() (name string, size int) {
	fields := k.fields()
	if curve, found := strings.CutPrefix(k.algorithm, "ecdsa-sha2-nistp"); found {
		size, _ = strconv.Atoi(curve)
		return "ecdsa", size
	}
	switch k.algorithm {
	case "ssh-rsa":
		return "rsa", bitLength(fields[len(fields)-1])
	case "ssh-dss":
		return "dsa", bitLength(fields[1])
	}
	return strings.TrimPrefix(k.algorithm, "ssh-"), 256
}

func bitLength(number []byte) int {
	if len(number) == 0 {
		return 0
	}
	return 8*(len(number)-1) + bits.Len8(number[0])
}
