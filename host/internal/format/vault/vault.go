// Package vault encrypts and decrypts data in Ansible's vault formats 1.1 and 1.2.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// DefaultID is the id of a password that was given none. It is not written into a vault.
const DefaultID = "default"

const (
	magic      = "$ANSIBLE_VAULT"
	cipherName = "AES256"
	keySize    = 32
	iterations = 10000
	lineWidth  = 80
)

// IsVault reports whether data starts as a vault does.
func IsVault(data []byte) bool { return bytes.HasPrefix(withoutBOM(data), []byte(magic)) }

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// Encrypt returns plain as a vault: format 1.2 if it has an id, and 1.1 if not. An empty salt means a random one.
func Encrypt(plain, secret []byte, id string, salt []byte) ([]byte, error) {
	if len(secret) == 0 {
		return nil, errors.New("the vault password is empty")
	}
	if strings.ContainsAny(id, ";\r\n") {
		return nil, fmt.Errorf("the vault id %q holds a semicolon or a line break", id)
	}
	if len(salt) == 0 {
		salt = make([]byte, keySize)
		rand.Read(salt)
	}
	k, err := derive(secret, salt)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	ciphertext := k.crypt(slices.Concat(plain, bytes.Repeat([]byte{byte(padding)}, padding)))
	out := fmt.Appendf(nil, "%s;1.1;%s\n", magic, cipherName)
	if id != "" && id != DefaultID {
		out = fmt.Appendf(nil, "%s;1.2;%s;%s\n", magic, cipherName, id)
	}
	body := hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", salt, k.sign(ciphertext), ciphertext))
	for line := range slices.Chunk(body, lineWidth) {
		out = append(append(out, line...), '\n')
	}
	return out, nil
}

// envelope is a vault, taken apart.
type envelope struct {
	id                    string
	salt, mac, ciphertext []byte
}

func damaged(why string) error {
	return diag.Errorf(diag.Pos{}, "the vault is damaged: %s", why).
		WithHint("a vault is a header line and then lines of hexadecimal digits; in YAML, write it after !vault |")
}

func parse(data []byte) (*envelope, error) {
	header, body, _ := bytes.Cut(bytes.TrimSpace(withoutBOM(data)), []byte("\n"))
	fields := strings.Split(strings.TrimSpace(string(header)), ";")
	switch {
	case fields[0] != magic:
		return nil, errors.New("the data is not a vault")
	case len(fields) < 3 || len(body) == 0:
		return nil, damaged("its header is incomplete, or not on a line of its own")
	case strings.TrimSpace(fields[2]) != cipherName:
		return nil, errors.New("the vault's cipher is not AES256, the only one supported")
	}
	e := &envelope{id: DefaultID}
	if len(fields) > 3 {
		e.id = strings.TrimSpace(fields[3])
	}
	inner, err := hex.AppendDecode(nil, bytes.Join(bytes.Fields(body), nil))
	parts := bytes.Split(inner, []byte("\n"))
	if err != nil || len(parts) != 3 {
		return nil, damaged("its body is cut short or is not hexadecimal")
	}
	for i, field := range []*[]byte{&e.salt, &e.mac, &e.ciphertext} {
		if *field, err = hex.AppendDecode(nil, parts[i]); err != nil {
			return nil, damaged("its body is cut short or is not hexadecimal")
		}
	}
	if len(e.ciphertext) == 0 || len(e.ciphertext)%aes.BlockSize != 0 {
		return nil, damaged("its body is cut short")
	}
	return e, nil
}

// open returns the plain text, if the keys are the right ones.
func (e *envelope) open(k *keys) ([]byte, bool) {
	if !hmac.Equal(k.sign(e.ciphertext), e.mac) {
		return nil, false
	}
	padded := k.crypt(e.ciphertext)
	padding := int(padded[len(padded)-1])
	if padding == 0 || padding > aes.BlockSize {
		return nil, false
	}
	return padded[:len(padded)-padding], true
}

// keys are what one password and one salt give.
type keys struct {
	block   cipher.Block
	mac, iv []byte
}

func derive(secret, salt []byte) (*keys, error) {
	material, err := pbkdf2.Key(sha256.New, string(secret), salt, iterations, 2*keySize+aes.BlockSize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(material[:keySize])
	return &keys{block: block, mac: material[keySize : 2*keySize], iv: material[2*keySize:]}, err
}

func (k *keys) crypt(in []byte) []byte {
	out := make([]byte, len(in))
	cipher.NewCTR(k.block, k.iv).XORKeyStream(out, in)
	return out
}

func (k *keys) sign(ciphertext []byte) []byte {
	mac := hmac.New(sha256.New, k.mac)
	mac.Write(ciphertext)
	return mac.Sum(nil)
}
