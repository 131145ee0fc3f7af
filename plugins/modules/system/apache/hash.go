package apache

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"

	"github.com/go-crypt/x/bcrypt"
	"github.com/go-crypt/x/crypt"
)

// alphabet has the digits of crypt's base 64.
const alphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// settings says how a new hash of each scheme begins, with the costs that passlib gives Ansible.
var settings = map[string]struct {
	prefix   string
	saltSize int
}{
	"apr_md5_crypt": {"$apr1$", 8},
	"md5_crypt":     {"$1$", 8},
	"sha256_crypt":  {"$5$rounds=535000$", 16},
	"sha512_crypt":  {"$6$rounds=656000$", 16},
	"bcrypt":        {"$2y$12$", bcryptSaltSize},
	"ldap_sha1":     {"{SHA}", 0},
	"des_crypt":     {"", 2},
}

const bcryptSaltSize = 22

func newHash(password, scheme string) (string, error) {
	if strings.Contains(password, "\x00") || scheme == "plaintext" && strings.ContainsAny(password, "\r\n") {
		return "", errors.New("the password has a character that this hash_scheme cannot store")
	}
	if scheme == "plaintext" {
		return password, nil
	}
	salt := make([]byte, settings[scheme].saltSize)
	rand.Read(salt)
	for i, b := range salt {
		salt[i] = alphabet[int(b)%len(alphabet)]
	}
	hash := hashLike(password, settings[scheme].prefix+string(salt))
	if hash == "" {
		return "", errors.New("the password cannot be hashed with " + scheme)
	}
	return hash, nil
}

// verify reports whether a stored hash of any scheme is the password's.
func verify(password, stored, scheme string) bool {
	if stored == password {
		// Otherwise a hash that is given as the password would pass for it.
		return scheme == "plaintext" || hashLike("", stored) == ""
	}
	return stored != "" && hashLike(password, stored) == stored
}

// hashLike hashes a password with the scheme, cost and salt of another hash, as crypt(3) does. It returns "" if it does
// not know that scheme.
func hashLike(password, model string) string {
	const desSaltSize, desSize = 2, 13
	parts := strings.Split(model, "$")
	switch {
	case strings.HasPrefix(model, "{SHA}"):
		sum := sha1.Sum([]byte(password))
		return "{SHA}" + base64.StdEncoding.EncodeToString(sum[:])
	case (len(model) == desSaltSize || len(model) == desSize) && strings.Trim(model, alphabet) == "":
		return desCrypt(password, model[:desSaltSize])
	case len(parts) < 3 || parts[0] != "":
		return ""
	}
	switch id := parts[1]; id {
	case "1", "apr1":
		return md5Crypt(password, "$"+id+"$", parts[2])
	case "5", "6":
		return shaCrypt(password, parts)
	case "2a", "2b", "2y":
		return blowfishCrypt(password, parts)
	}
	return ""
}

func shaCrypt(password string, parts []string) string {
	digest, rounds, salt := sha256.New, 5000, 2
	if parts[1] == "6" {
		digest = sha512.New
	}
	if given, found := strings.CutPrefix(parts[2], "rounds="); found && len(parts) > 3 {
		rounds, _ = strconv.Atoi(given) // A hash with no number there matches nothing.
		salt = 3
	}
	return strings.Join(parts[:salt+1], "$") + "$" + string(crypt.KeySHACrypt(digest, []byte(password), []byte(parts[salt]), rounds))
}

func blowfishCrypt(password string, parts []string) string {
	const longestPassword = 72
	cost, err := strconv.Atoi(parts[2])
	if err != nil || len(parts) < 4 || len(parts[3]) < bcryptSaltSize {
		return ""
	}
	salt, err := bcrypt.Base64Decode([]byte(parts[3][:bcryptSaltSize]))
	if err != nil {
		return ""
	}
	key, err := bcrypt.Key([]byte(password[:min(len(password), longestPassword)]), salt, cost)
	if err != nil {
		return ""
	}
	return strings.Join(parts[:3], "$") + "$" + string(bcrypt.Base64Encode(salt)) + string(key)
}

// md5Crypt is written out because the prefix is part of what is hashed, and the library knows only $1$.
func md5Crypt(password, prefix, salt string) string {
	sum := md5.Sum([]byte(password + salt + password))
	input := []byte(password + prefix + salt)
	for i := range len(password) {
		input = append(input, sum[i%md5.Size])
	}
	for n := len(password); n > 0; n >>= 1 {
		input = append(input, [2]byte{password[0], 0}[n&1])
	}
	sum = md5.Sum(input)
	for round := range 1000 {
		first, last, middle := string(sum[:]), password, ""
		if round%2 == 1 {
			first, last = last, first
		}
		if round%3 != 0 {
			middle = salt
		}
		if round%7 != 0 {
			middle += password
		}
		sum = md5.Sum([]byte(first + middle + last))
	}
	// The bytes are written in this order, lowest bits first.
	text := []byte(prefix + salt + "$")
	var bits, count uint
	for _, i := range []int{12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11} {
		bits |= uint(sum[i]) << count
		for count += 8; count >= 6; count -= 6 {
			text, bits = append(text, alphabet[bits&63]), bits>>6
		}
	}
	return string(append(text, alphabet[bits]))
}
