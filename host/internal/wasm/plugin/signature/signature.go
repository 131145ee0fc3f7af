// Package signature checks that a plugin's file was signed with minisign by a given key.
package signature

import (
	"errors"
	"fmt"
	"io/fs"

	"aead.dev/minisign"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// Ending makes a signature's name of its file's.
const Ending = ".minisig"

// MaxSize bounds a signature, in bytes.
const MaxSize = 64 << 10

// ReadKey returns a public key as a lock file holds it. given is the key itself, or the path of its file.
func ReadKey(given string) (string, error) {
	var key minisign.PublicKey
	if key.UnmarshalText([]byte(given)) == nil {
		return key.String(), nil
	}
	text, err := bounded.ReadFile(given)
	if err == nil && key.UnmarshalText(text) != nil {
		err = errors.New("that file holds something else") // Its text may be a secret key.
	}
	if err != nil {
		return "", diag.Errorf(diag.Pos{}, "--key needs a minisign public key, or its file: %w", err).
			WithHint("`minisign -G` makes one, in minisign.pub")
	}
	return key.String(), nil
}

// Beside returns the signature that lies beside a file, or nil if there is none.
func Beside(path string) ([]byte, error) {
	text, err := bounded.ReadFile(path + Ending)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		_, err = parse(text)
	}
	if err != nil {
		return nil, diag.At(diag.In(path+Ending), err)
	}
	return text, nil
}

func parse(text []byte) (minisign.Signature, error) {
	var s minisign.Signature
	if len(text) > MaxSize || s.UnmarshalText(text) != nil {
		return s, errors.New("its signature is not one of minisign's")
	}
	return s, nil
}

// Verify returns why content does not count as signed by a key.
func Verify(publicKey string, content, signed []byte) error {
	var key minisign.PublicKey
	if err := key.UnmarshalText([]byte(publicKey)); err != nil {
		return fmt.Errorf("its key is damaged: %w", err)
	}
	if len(signed) == 0 {
		return fmt.Errorf("it has no signature, and must have one by the key %016X", key.ID())
	}
	s, err := parse(signed)
	switch {
	case err != nil:
		return err
	case s.KeyID != key.ID():
		return fmt.Errorf("it is signed by the key %016X, and not by %016X", s.KeyID, key.ID())
	case !minisign.Verify(key, content, signed):
		return errors.New("its signature does not match its content")
	}
	return nil
}
