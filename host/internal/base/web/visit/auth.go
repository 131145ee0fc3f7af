package visit

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
)

var digestAlgorithms = map[string]func() hash.Hash{
	"MD5": md5.New, "SHA": sha1.New, "SHA-256": sha256.New, "SHA-512-256": sha512.New512_256,
}

// challengeWord matches a scheme's name, or a parameter with its quoted or bare value.
var challengeWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w-]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)
})

// challenge is one way in which a server offers to check credentials. Quoted values keep their backslashes.
type challenge struct {
	scheme     string
	parameters map[string]string
}

func parseChallenges(headers []abi.Header) (all []challenge) {
	for _, header := range headers {
		if header.Name != "www-authenticate" {
			continue
		}
		for _, word := range challengeWord().FindAllStringSubmatch(header.Value, -1) {
			if name := strings.ToLower(word[1]); word[2] == "" {
				all = append(all, challenge{name, map[string]string{}})
			} else if len(all) > 0 {
				all[len(all)-1].parameters[name] = word[3] + word[4]
			}
		}
	}
	return all
}

// answerChallenge returns the value for Authorization, or "" if the server offers no scheme that is known. It
// prefers digest, which does not reveal the password.
func answerChallenge(headers []abi.Header, op *abi.HTTP, uri string) (answer string) {
	for _, c := range parseChallenges(headers) {
		switch c.scheme {
		case "basic":
			answer = request.BasicAuthorization(op.User, op.Password)
		case "digest":
			if digest := c.digest(op, uri, rand.Text()); digest != "" {
				return digest
			}
		}
	}
	return answer
}

// digest answers as RFC 7616 says, or returns "" for a variant that it does not have.
func (c challenge) digest(op *abi.HTTP, uri, clientNonce string) string {
	const count = "00000001"
	p := c.parameters
	algorithm := cmp.Or(p["algorithm"], "MD5")
	name, perSession := strings.CutSuffix(strings.ToUpper(algorithm), "-SESS")
	qualities := strings.FieldsFunc(p["qop"], func(r rune) bool { return r == ',' || r == ' ' })
	if digestAlgorithms[name] == nil || len(qualities) > 0 && !slices.Contains(qualities, "auth") {
		return ""
	}
	sum := func(parts ...string) string {
		h := digestAlgorithms[name]()
		h.Write([]byte(strings.Join(parts, ":")))
		return hex.EncodeToString(h.Sum(nil))
	}
	secret := sum(op.User, strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(p["realm"]), op.Password)
	if perSession {
		secret = sum(secret, p["nonce"], clientNonce)
	}
	quote := strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace
	answer := fmt.Sprintf(`Digest username="%s", realm="%s", nonce="%s", uri="%s", algorithm=%s`,
		quote(op.User), p["realm"], p["nonce"], quote(uri), algorithm)
	if opaque, found := p["opaque"]; found {
		answer += `, opaque="` + opaque + `"`
	}
	if len(qualities) == 0 {
		return answer + `, response="` + sum(secret, p["nonce"], sum(op.Method, uri)) + `"`
	}
	return answer + fmt.Sprintf(`, qop=auth, nc=%s, cnonce="%s", response="%s"`,
		count, clientNonce, sum(secret, p["nonce"], count, clientNonce, "auth", sum(op.Method, uri)))
}
