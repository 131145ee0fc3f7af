// Package pgpkey reads the fingerprints of OpenPGP public keys, so that a target needs no gpg for it. It verifies no
// signatures.
package pgpkey

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	armorStart = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	armorEnd   = "-----END PGP"

	tagKey    = 6
	tagSubkey = 14
)

var errBroken = errors.New("this is not a whole OpenPGP public key")

// A Key is a primary key or a subkey. Its fingerprint and its ID of 16 digits are in upper-case hex.
type Key struct {
	Fingerprint, ID string
	Primary         bool
}

// Is reports whether id, as CleanID returns it, names this key.
func (k Key) Is(id string) bool {
	return id == k.Fingerprint || id != "" && strings.HasSuffix(k.ID, id)
}

// Has reports whether id names one of the keys.
func Has(keys []Key, id string) bool {
	return slices.ContainsFunc(keys, func(k Key) bool { return k.Is(id) })
}

// CleanID returns an ID or fingerprint in upper case, without 0x or spaces. It reports whether text is one.
func CleanID(text string) (id string, ok bool) {
	id = strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(text), "")), "0X")
	_, err := hex.DecodeString(id)
	return id, err == nil && slices.Contains([]int{8, 16, 40, 64}, len(id))
}

// IsArmored reports whether data holds a key as text.
func IsArmored(data []byte) bool { return bytes.Contains(data, []byte(armorStart)) }

// Binary returns the packets of a key file, which may hold any number of armored blocks.
func Binary(data []byte) (packets []byte, err error) {
	if !IsArmored(data) {
		return data, nil
	}
	for _, block := range strings.Split(string(data), armorStart)[1:] {
		block, _, ended := strings.Cut(block, armorEnd)
		var text strings.Builder
		for line := range strings.Lines(block) {
			if line = strings.TrimSpace(line); !strings.Contains(line, ":") && (len(line) != 5 || line[0] != '=') {
				text.WriteString(line) // It is neither a header nor the checksum.
			}
		}
		if packets, err = base64.StdEncoding.AppendDecode(packets, []byte(text.String())); err != nil || !ended {
			return nil, errBroken
		}
	}
	return packets, nil
}

// Parse lists the keys in a key file. The first is a primary key.
func Parse(data []byte) (keys []Key, err error) {
	if data, err = Binary(data); err != nil {
		return nil, err
	}
	for len(data) > 0 {
		tag, start, size := header(data)
		if start == 0 || size > int64(len(data)-start) {
			return nil, errBroken
		}
		body := data[start : start+int(size)]
		data = data[start+len(body):]
		if (tag == tagKey || tag == tagSubkey) && len(body) > 0 {
			key, err := identify(body)
			if err != nil {
				return nil, err
			}
			key.Primary = tag == tagKey
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 || !keys[0].Primary {
		return nil, errBroken
	}
	return keys, nil
}

// header reads a packet's tag, and where its body starts. That is 0 for a header that no key file has.
func header(data []byte) (tag byte, start int, size int64) {
	var h [6]byte
	copy(h[:], data)
	switch old := h[0]&0x40 == 0; {
	case h[0]&0x80 == 0, old && h[0]&3 == 3:
		return 0, 0, 0
	case old:
		width := 1 << (h[0] & 3)
		return h[0] >> 2 & 15, 1 + width, int64(binary.BigEndian.Uint32(h[1:]) >> (32 - 8*width))
	case h[1] < 192:
		return h[0] & 63, 2, int64(h[1])
	case h[1] < 224:
		return h[0] & 63, 3, int64(h[1]-192)<<8 + int64(h[2]) + 192
	case h[1] == 255:
		return h[0] & 63, 6, int64(binary.BigEndian.Uint32(h[2:]))
	}
	return 0, 0, 0
}

func identify(body []byte) (Key, error) {
	switch version := body[0]; version {
	case 4:
		sum := sha1.Sum(append(binary.BigEndian.AppendUint16([]byte{0x99}, uint16(len(body))), body...))
		return Key{Fingerprint: fmt.Sprintf("%X", sum), ID: fmt.Sprintf("%X", sum[len(sum)-8:])}, nil
	case 5, 6:
		sum := sha256.Sum256(append(binary.BigEndian.AppendUint32([]byte{0x9a + version - 5}, uint32(len(body))), body...))
		return Key{Fingerprint: fmt.Sprintf("%X", sum), ID: fmt.Sprintf("%X", sum[:8])}, nil
	default:
		return Key{}, fmt.Errorf("OpenPGP keys of version %d are not supported", version)
	}
}
