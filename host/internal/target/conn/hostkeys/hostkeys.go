// Package hostkeys reads and extends OpenSSH's known_hosts files. As ssh does, it passes over lines that it cannot
// read, and notices when a task has changed a file.
package hostkeys

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// Store caches known_hosts files. The zero value is ready, and safe for concurrent use.
type Store struct {
	mu    sync.Mutex
	files map[string]*file
}

type file struct {
	stamp filestamp.Stamp
	size  int64
	lines int
	// named holds the entries that list plain names, and others those with wildcards or a hash.
	named  map[string][]*entry
	others []*entry
}

type entry struct {
	marker     string
	patterns   []string
	salt, hash []byte
	key        ssh.PublicKey
	place      string
}

// Known is what the files say about one host.
type Known struct {
	Keys, Authorities []ssh.PublicKey
	// Place is the file and line of the first key.
	Place   string
	revoked []ssh.PublicKey
}

// Lookup returns what some files say about a host, which is named as in them: "host" or "[host]:port".
func (s *Store) Lookup(paths []string, name string) (*Known, error) {
	known := &Known{}
	for _, path := range paths {
		candidates, err := s.candidates(path, name)
		if err != nil {
			return nil, err
		}
		for _, e := range candidates {
			switch {
			case !e.matches(name):
			case e.marker == "revoked":
				known.revoked = append(known.revoked, e.key)
			case e.marker == "cert-authority":
				known.Authorities = append(known.Authorities, e.key)
			case e.marker == "":
				if known.Keys = append(known.Keys, e.key); known.Place == "" {
					known.Place = e.place
				}
			}
		}
	}
	return known, nil
}

func (s *Store) candidates(path, name string) ([]*entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, err := s.load(path)
	if f == nil {
		return nil, err
	}
	return slices.Concat(f.named[name], f.others), nil
}

// load returns nil for a file that is not there, or is none, such as /dev/null.
func (s *Store) load(path string) (*file, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	stamp := filestamp.FromInfo(info)
	// Asking for Unchanged would have each new host read the file again, just after the last one was added.
	if f := s.files[path]; f != nil && !f.stamp.Differs(stamp) {
		return f, nil
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	f := &file{stamp: stamp, size: info.Size(), named: map[string][]*entry{}}
	for line := range bytes.Lines(text) {
		f.add(path, line)
	}
	if s.files == nil {
		s.files = map[string]*file{}
	}
	s.files[path] = f
	return f, nil
}

func (f *file) add(path string, line []byte) {
	f.lines++
	fields := strings.Fields(strings.TrimSpace(string(line)))
	e := &entry{place: fmt.Sprintf("%s:%d", path, f.lines)}
	if len(fields) > 0 && fields[0][0] == '@' {
		e.marker, fields = fields[0][1:], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' {
		return
	}
	blob, _ := base64.StdEncoding.DecodeString(fields[2])
	var err error
	if e.key, err = ssh.ParsePublicKey(blob); err != nil {
		return
	}
	if parts := strings.Split(fields[0], "|"); len(parts) == 4 && parts[1] == "1" {
		e.salt, _ = base64.StdEncoding.DecodeString(parts[2]) // A damaged hash matches nothing.
		e.hash, _ = base64.StdEncoding.DecodeString(parts[3])
	} else {
		e.patterns = strings.Split(strings.ToLower(fields[0]), ",")
	}
	if e.patterns == nil || strings.ContainsAny(fields[0], "*?") {
		f.others = append(f.others, e)
		return
	}
	for _, name := range e.patterns {
		f.named[name] = append(f.named[name], e)
	}
}

func (e *entry) matches(name string) bool {
	if e.patterns != nil {
		return sshconfig.Match(name, e.patterns)
	}
	mac := hmac.New(sha1.New, e.salt)
	mac.Write([]byte(name))
	return hmac.Equal(mac.Sum(nil), e.hash)
}

// Add appends a host's key to a file.
func (s *Store) Add(path, name string, key ssh.PublicKey, hashed bool) error {
	if hashed {
		name = knownhosts.HashHostname(name)
	}
	line := append([]byte(name+" "), ssh.MarshalAuthorizedKey(key)...)
	s.mu.Lock()
	defer s.mu.Unlock()
	cached, err := s.load(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	text := line
	if last := []byte{'\n'}; cached != nil {
		if _, _ = out.ReadAt(last, cached.size-1); last[0] != '\n' {
			text = append([]byte{'\n'}, line...)
		}
	}
	if _, err := out.Write(text); err != nil {
		return err
	}
	// Unless another program wrote too, the cache follows, so that many new hosts do not each read the file again.
	if info, err := out.Stat(); err == nil && cached != nil && info.Size() == cached.size+int64(len(text)) {
		cached.stamp, cached.size = filestamp.FromInfo(info), info.Size()
		cached.add(path, line)
	}
	return nil
}

// Verdict says how a key stands to what is known.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota
	Trusted
	Changed
	Revoked
)

// Judge weighs the key that a host showed. A certificate must name host; without its authority, its bare key counts.
func (k *Known) Judge(host string, key ssh.PublicKey) Verdict {
	cert, isCert := key.(*ssh.Certificate)
	switch key = Bare(key); {
	case contains(k.revoked, key) || isCert && contains(k.revoked, cert.SignatureKey):
		return Revoked
	case isCert && cert.CertType == ssh.HostCert && contains(k.Authorities, cert.SignatureKey) && new(ssh.CertChecker).CheckCert(host, cert) == nil:
		return Trusted
	case contains(k.Keys, key):
		return Trusted
	case len(k.Keys) > 0:
		return Changed
	}
	return Unknown
}

// Bare returns a certificate's key, or any other key as it is.
func Bare(key ssh.PublicKey) ssh.PublicKey {
	if cert, ok := key.(*ssh.Certificate); ok {
		return cert.Key
	}
	return key
}

func contains(keys []ssh.PublicKey, key ssh.PublicKey) bool {
	return slices.ContainsFunc(keys, func(k ssh.PublicKey) bool { return bytes.Equal(k.Marshal(), key.Marshal()) })
}

// Prefer orders host key algorithms so that a server shows a key that can be checked, if it has one.
func (k *Known) Prefer(algorithms []string) []string {
	rank := func(algorithm string) int {
		keyType := algorithm
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			keyType = ssh.KeyAlgoRSA
		}
		switch isCert := strings.Contains(algorithm, "-cert-"); {
		case isCert && len(k.Authorities) > 0:
			return 0
		case isCert:
			return 4
		case slices.ContainsFunc(k.Keys, func(key ssh.PublicKey) bool { return key.Type() == keyType }):
			return 1
		case algorithm == ssh.KeyAlgoED25519: // the one that ssh would record
			return 2
		}
		return 3
	}
	return slices.SortedStableFunc(slices.Values(algorithms), func(a, b string) int { return rank(a) - rank(b) })
}
