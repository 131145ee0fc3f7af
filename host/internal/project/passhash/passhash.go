// Package passhash makes the password hashes of /etc/shadow, with the defaults that Ansible has with passlib.
package passhash

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/go-crypt/x/bcrypt"
	"github.com/go-crypt/x/crypt"
)

// Options say how to hash. Each that is left empty takes the scheme's default, and an empty Salt is random.
type Options struct {
	// Scheme is md5_crypt, sha256_crypt, sha512_crypt or bcrypt, or one of md5, sha256, sha512 and blowfish.
	Scheme           string
	Salt             string
	SaltSize, Rounds int
	// Ident is bcrypt's version: 2a, 2b or 2y.
	Ident string
}

const saltAlphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

type scheme struct {
	name, alias                  string
	saltSize                     int
	rounds, minRounds, maxRounds int
	hash                         func(password []byte, o Options) (string, error)
}

var schemes = []scheme{
	{name: "md5_crypt", alias: "md5", saltSize: 8, hash: md5Crypt},
	{"sha256_crypt", "sha256", 16, 535_000, 1000, 999_999_999, shaCrypt("5", sha256.New)},
	{"sha512_crypt", "sha512", 16, 656_000, 1000, 999_999_999, shaCrypt("6", sha512.New)},
	{"bcrypt", "blowfish", bcryptSaltSize, 12, 4, 31, bcryptHash},
}

func find(name string) (scheme, error) {
	for _, s := range schemes {
		if name == s.name || name == s.alias {
			return s, nil
		}
	}
	return scheme{}, fmt.Errorf("the hash type %q is not supported: use sha512, sha256, bcrypt or md5", name)
}

// NewSalt returns a random salt of the scheme's usual size.
func NewSalt(schemeName string) (string, error) {
	s, err := find(schemeName)
	return randomSalt(s.saltSize), err
}

func randomSalt(size int) string {
	salt := make([]byte, size)
	rand.Read(salt)
	for i, b := range salt {
		salt[i] = saltAlphabet[int(b)%len(saltAlphabet)]
	}
	return string(salt)
}

// Hash returns the password's hash, with its scheme and salt.
func Hash(password string, o Options) (string, error) {
	s, err := find(o.Scheme)
	if err != nil {
		return "", err
	}
	o.Rounds = cmp.Or(o.Rounds, s.rounds)
	switch size := cmp.Or(len(o.Salt), o.SaltSize, s.saltSize); {
	case size < 0 || size > s.saltSize:
		return "", fmt.Errorf("a salt for %s has at most %d characters", s.name, s.saltSize)
	case strings.Trim(o.Salt, saltAlphabet) != "":
		return "", errors.New("a salt may hold only letters, digits, dots and slashes")
	case s.rounds != 0 && (o.Rounds < s.minRounds || o.Rounds > s.maxRounds):
		return "", fmt.Errorf("%s takes from %d to %d rounds", s.name, s.minRounds, s.maxRounds)
	case strings.Contains(password, "\x00"):
		return "", errors.New("a password cannot hold a zero byte")
	case o.Salt == "":
		o.Salt = randomSalt(size)
	}
	return s.hash([]byte(password), o)
}

func md5Crypt(password []byte, o Options) (string, error) {
	return fmt.Sprintf("$1$%s$%s", o.Salt, crypt.KeyMD5Crypt(password, []byte(o.Salt))), nil
}

func shaCrypt(id string, digest func() hash.Hash) func([]byte, Options) (string, error) {
	const impliedRounds = 5000
	return func(password []byte, o Options) (string, error) {
		key := crypt.KeySHACrypt(digest, password, []byte(o.Salt), o.Rounds)
		if o.Rounds == impliedRounds {
			return fmt.Sprintf("$%s$%s$%s", id, o.Salt, key), nil
		}
		return fmt.Sprintf("$%s$rounds=%d$%s$%s", id, o.Rounds, o.Salt, key), nil
	}
}

const bcryptSaltSize = 22

func bcryptHash(password []byte, o Options) (string, error) {
	ident := cmp.Or(o.Ident, "2b")
	if !slices.Contains([]string{"2a", "2b", "2y"}, ident) {
		return "", fmt.Errorf("the ident %q is not supported: use 2a, 2b or 2y", ident)
	}
	if len(o.Salt) != bcryptSaltSize {
		return "", fmt.Errorf("a salt for bcrypt has exactly %d characters", bcryptSaltSize)
	}
	salt, err := bcrypt.Base64Decode([]byte(o.Salt))
	if err != nil {
		return "", err
	}
	key, err := bcrypt.Key(password, salt, o.Rounds)
	return fmt.Sprintf("$%s$%02d$%s%s", ident, o.Rounds, bcrypt.Base64Encode(salt), key), err
}
