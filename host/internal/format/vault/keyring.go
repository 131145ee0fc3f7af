package vault

import (
	"errors"
	"slices"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// ErrLocked is the cause of every failure to decrypt that the right password would mend.
var ErrLocked = errors.New("cannot decrypt the vault")

// Secret is a vault password and its id.
type Secret struct {
	ID       string
	Password []byte
}

// Keyring holds the vault passwords of a run. It is safe for concurrent use. A nil *Keyring is empty.
type Keyring struct {
	// MatchID keeps a password from being tried on a vault with another id.
	MatchID bool

	mu      sync.Mutex
	secrets []Secret
	// derived keeps keys by password and salt, since working one out takes milliseconds on purpose.
	derived map[[2]string]func() (*keys, error)
}

// Add adds a password. An empty id means DefaultID.
func (k *Keyring) Add(id string, secret []byte) {
	if id == "" {
		id = DefaultID
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.secrets = append(k.secrets, Secret{id, secret})
}

// Secrets returns the passwords in the order they were added.
func (k *Keyring) Secrets() []Secret {
	if k == nil {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.secrets)
}

// Decrypt returns a vault's plain text.
func (k *Keyring) Decrypt(data []byte) ([]byte, error) {
	plain, _, err := k.Open(data)
	return plain, err
}

// Open is Decrypt, and also returns the password that fitted, under the id that the vault bears.
func (k *Keyring) Open(data []byte) ([]byte, Secret, error) {
	e, err := parse(data)
	if err != nil {
		return nil, Secret{}, err
	}
	secrets := k.Secrets()
	if len(secrets) == 0 {
		return nil, Secret{}, diag.Errorf(diag.Pos{}, "%w: no vault password was given", ErrLocked).
			WithHint("give one with --ask-vault-pass, --vault-password-file or --vault-id")
	}
	for _, sameID := range []bool{true, false} {
		for _, secret := range secrets {
			if (secret.ID == e.id) != sameID || k.MatchID && !sameID {
				continue
			}
			derived, err := k.keys(secret.Password, e.salt)
			if err != nil {
				return nil, Secret{}, err
			}
			if plain, ok := e.open(derived); ok {
				return plain, Secret{e.id, secret.Password}, nil
			}
		}
	}
	return nil, Secret{}, diag.Errorf(diag.Pos{}, "%w: none of the vault passwords fits", ErrLocked).
		WithHint("check the password for the vault id %q", e.id)
}

func (k *Keyring) keys(password, salt []byte) (*keys, error) {
	name := [2]string{string(password), string(salt)}
	k.mu.Lock()
	once := k.derived[name]
	if once == nil {
		if k.derived == nil {
			k.derived = map[[2]string]func() (*keys, error){}
		}
		once = sync.OnceValues(func() (*keys, error) { return derive(password, salt) })
		k.derived[name] = once
	}
	k.mu.Unlock()
	return once()
}
