package recordfile

import (
	"bytes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// The third word of the first line.
const plain, encrypted = "plain", "encrypted"

var base64Strict = base64.StdEncoding.Strict()

// framing turns records into lines and back. Each line's check covers its place too, so a lost line is noticed.
type framing struct {
	// cipher is nil for a plain file.
	cipher cipher.AEAD
	sum    uint32
	count  uint64
	// version is that of the first line.
	version string
}

// newFraming returns the framing of a new file, and its first line. Each password locks one share of the key, so
// that the file tells nobody what their own passwords would not.
func (k *Kind) newFraming(keyring *vault.Keyring) (*framing, []byte, error) {
	words, key := []string{k.Magic, k.Version, plain}, sha256.New()
	for _, secret := range keyring.Secrets() {
		share := []byte(rand.Text())
		locked, err := vault.Encrypt(share, secret.Password, secret.ID, nil)
		if err != nil {
			return nil, nil, err
		}
		key.Write(share)
		words = append(words, base64Strict.EncodeToString(locked))
		words[2] = encrypted
	}
	line := []byte(strings.Join(words, " "))
	f, err := framingOf(line, words[1], words[2], key.Sum(nil))
	return f, append(line, '\n'), err
}

func framingOf(header []byte, version, kind string, key []byte) (f *framing, err error) {
	f = &framing{sum: crc32.ChecksumIEEE(header), version: version}
	if kind == encrypted {
		f.cipher, err = chacha20poly1305.NewX(key)
	}
	return f, err
}

func (k *Kind) readHeader(line []byte, keyring *vault.Keyring) (*framing, error) {
	words := strings.Split(string(line), " ")
	switch {
	case len(words) < 2 || words[0] != k.Magic:
		return nil, foreignError{k}
	case words[1] != k.Version && !slices.Contains(k.Earlier, words[1]):
		return nil, diag.Errorf(diag.Pos{}, "this %s has version %.20q, and this Playwarden reads version %s", k.Noun, words[1], k.Version).
			WithHint("use the release that wrote it, or a later one")
	case len(words) < 3 || words[2] != plain && words[2] != encrypted || (words[2] == plain) != (len(words) == 3):
		return nil, k.Damaged(1)
	}
	key := sha256.New()
	for _, word := range words[3:] {
		locked, err := base64Strict.DecodeString(word)
		if err != nil {
			return nil, k.Damaged(1)
		}
		share, err := keyring.Decrypt(locked)
		if errors.Is(err, vault.ErrLocked) {
			return nil, diag.Errorf(diag.Pos{}, "the %s is encrypted: %w", k.Noun, err).
				WithHint("give each vault password that the recorded run had")
		} else if err != nil {
			return nil, k.Damaged(1)
		}
		key.Write(share)
	}
	return framingOf(line, words[1], words[2], key.Sum(nil))
}

// place is what an encrypted line is authenticated with.
func (f *framing) place() []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, f.sum), f.count)
}

func (f *framing) appendLine(lines, record []byte) []byte {
	if f.cipher == nil {
		f.sum = crc32.Update(f.sum, crc32.IEEETable, record)
		return fmt.Appendf(lines, "%08x %s\n", f.sum, record)
	}
	nonce := make([]byte, f.cipher.NonceSize())
	rand.Read(nonce)
	lines = base64Strict.AppendEncode(lines, f.cipher.Seal(nonce, nonce, record, f.place()))
	f.count++
	return append(lines, '\n')
}

// open returns the record of the next line, if that is good.
func (f *framing) open(line []byte) ([]byte, bool) {
	if f.cipher == nil {
		given, record, _ := bytes.Cut(line, []byte(" "))
		sum := crc32.Update(f.sum, crc32.IEEETable, record)
		if len(record) == 0 || string(given) != fmt.Sprintf("%08x", sum) {
			return nil, false
		}
		f.sum = sum
		return record, true
	}
	sealed, err := base64Strict.AppendDecode(nil, line)
	n := f.cipher.NonceSize()
	if err != nil || len(sealed) < n {
		return nil, false
	}
	record, err := f.cipher.Open(nil, sealed[:n], sealed[n:], f.place())
	if err == nil {
		f.count++
	}
	return record, err == nil
}
