package sshkeys

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // OpenSSH's format prescribes it.
	"encoding/base64"
	"path"
	"slices"
	"strings"
)

const hashMark = "|1|"

// A hostKey is a line of known_hosts. One that holds no key has only its text.
type hostKey struct {
	line                      string
	marker, hosts, kind, data string
	// rest is the text after the hosts.
	rest string
}

func parseHostKey(line string) hostKey {
	key, words, rest := hostKey{line: line}, strings.Fields(line), line
	if len(words) > 0 && words[0][0] == '@' {
		_, rest, _ = strings.Cut(line, words[0])
		key.marker, words = words[0], words[1:]
	}
	if len(words) < 3 || words[0][0] == '#' {
		return hostKey{line: line}
	}
	key.hosts, key.kind, key.data = words[0], words[1], words[2]
	_, key.rest, _ = strings.Cut(rest, key.hosts)
	return key
}

func (k hostKey) hashed() bool { return strings.HasPrefix(k.hosts, hashMark) }

// names reports whether the line spells out the host, or its hash.
func (k hostKey) names(host string) bool {
	if !k.hashed() {
		return k.hosts != "" && slices.Contains(strings.Split(strings.ToLower(k.hosts), ","), strings.ToLower(host))
	}
	encoded, _, _ := strings.Cut(k.hosts[len(hashMark):], "|")
	salt, err := base64.StdEncoding.DecodeString(encoded)
	return err == nil && hashHost(host, salt) == k.hosts
}

// onlyWildcards leaves * and ? as the special characters of a pattern.
var onlyWildcards = strings.NewReplacer("[", `\[`, `\`, `\\`)

// covers reports whether ssh would use the line for the host.
func (k hostKey) covers(host string) (covered bool) {
	if k.hashed() || k.hosts == "" {
		return k.names(host)
	}
	for pattern := range strings.SplitSeq(strings.ToLower(k.hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matched, _ := path.Match(onlyWildcards.Replace(pattern), strings.ToLower(host)); matched {
			if negated {
				return false
			}
			covered = true
		}
	}
	return covered
}

func newSalt() []byte {
	salt := make([]byte, sha1.Size)
	_, _ = rand.Read(salt) // It never fails.
	return salt
}

func hashHost(host string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(strings.ToLower(host)))
	return hashMark + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
