package journal

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
)

const (
	// shortestInside is the size of the shortest password that is looked for inside other text.
	shortestInside = 4
	// A tag is slow to work out, and short: it picks among the run's passwords, and must be little help in guessing one.
	tagRounds, tagSize = 10_000, 3
)

// IsPassword reports whether a value is a password that the run has met.
func (j *Journal) IsPassword(v any) bool {
	text, ok := v.(string)
	return ok && slices.Contains(j.Secrets.Passwords(), text)
}

// tagOf returns what stands in a stored text in place of a password.
func (j *Journal) tagOf(password string) string {
	tag, _ := j.tags.LoadOrStore(password, sync.OnceValue(func() string {
		key, _ := pbkdf2.Key(sha256.New, password, []byte(j.salt), tagRounds, sha256.Size) // these sizes are valid
		return hex.EncodeToString(key[:tagSize])
	}))
	return tag.(func() string)()
}

func (j *Journal) passwordFor(tag string) (string, bool) {
	for _, password := range slices.Backward(j.Secrets.Passwords()) {
		if j.tagOf(password) == tag {
			return password, true
		}
	}
	return "", false
}

// firstPassword returns where the first password in a text starts, or -1. Of two that start together, the longer counts.
func firstPassword(text string, passwords []string) (at int, found string) {
	at = -1
	for _, password := range passwords {
		if len(password) < shortestInside && password != text {
			continue
		}
		if i := strings.Index(text, password); i >= 0 && (at < 0 || i < at || i == at && len(password) > len(found)) {
			at, found = i, password
		}
	}
	return at, found
}
