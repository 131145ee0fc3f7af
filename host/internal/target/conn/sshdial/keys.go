package sshdial

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/playwarden/playwarden/host/internal/target/conn/hostkeys"
)

var defaultKeys = []string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk"}

// signers returns the keys to offer: the configured ones first, and then ssh-agent's others. Each certificate comes
// before its key.
func (h *handshake) signers() ([]ssh.Signer, error) {
	held, err := h.agentSigners()
	if err != nil {
		return nil, RefusedError{err}
	}
	var own []ssh.Signer
	if h.Key != "" {
		own = h.appendKey(own, "ansible_private_key", []byte(h.Key), nil, held)
	}
	certPaths := h.host.Paths("certificatefile")
	for _, path := range h.host.Paths("identityfile", defaultKeys...) {
		text, err := os.ReadFile(path)
		public, errPublic := readPublicKey(path + ".pub")
		if err := errors.Join(err, errPublic); OutOfFiles(err) {
			return nil, RefusedError{err}
		}
		if bytes.Contains(text, []byte("-cert-v01@openssh.com ")) {
			certPaths = append(certPaths, path) // ssh takes a certificate for an identity, and looks for its key.
			path = strings.TrimSuffix(path, "-cert.pub")
			text, err = os.ReadFile(path)
		}
		if err == nil || public != nil {
			own = h.appendKey(own, path, text, public, held)
			certPaths = append(certPaths, path+"-cert.pub")
		} else if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(path, "/.ssh/id_") {
			h.note("%v", err)
		}
	}
	all, err := certified(certPaths, slices.Concat(own, held))
	if err != nil {
		return nil, RefusedError{err}
	}
	for _, signer := range held {
		if find(own, hostkeys.Bare(signer.PublicKey())) != nil && isCert(signer) {
			all = append(all, signer)
		}
	}
	if all = append(all, own...); !h.host.Enabled("identitiesonly", false) {
		all = append(all, held...)
	}
	return h.acceptable(all)
}

func isCert(signer ssh.Signer) bool { return strings.Contains(signer.PublicKey().Type(), "-cert-") }

// agentSocket returns where ssh-agent listens, or "".
func (h *handshake) agentSocket(option string) string {
	paths := h.host.Paths(option, "SSH_AUTH_SOCK")
	if len(paths) == 0 {
		return ""
	}
	if paths[0] == "SSH_AUTH_SOCK" || strings.HasPrefix(paths[0], "$") {
		return os.Getenv(strings.TrimPrefix(paths[0], "$"))
	}
	return paths[0]
}

func (h *handshake) agentSigners() (signers []ssh.Signer, err error) {
	socket := h.agentSocket("identityagent")
	if socket == "" {
		return nil, nil
	}
	conn, err := net.Dial("unix", socket)
	if err == nil {
		h.agent = conn
		_ = conn.SetDeadline(time.Now().Add(loginTimeouts * h.Timeout))
		signers, err = agent.NewClient(conn).Signers()
	}
	if err != nil && !OutOfFiles(err) {
		h.note("ssh-agent: %v", err)
		return nil, nil
	}
	for i, signer := range signers { // The agent's keys are opaque until they are parsed.
		public, err := ssh.ParsePublicKey(signer.PublicKey().Marshal())
		if algorithmSigner, ok := signer.(ssh.AlgorithmSigner); ok && err == nil {
			signers[i] = heldKey{algorithmSigner, public, h}
		}
	}
	return signers, err
}

type heldKey struct {
	ssh.AlgorithmSigner
	public ssh.PublicKey
	h      *handshake
}

func (k heldKey) PublicKey() ssh.PublicKey { return k.public }

// SignWithAlgorithm notes a refusal, after which ssh would go on to the next key. ssh-agent also refuses a key that
// is bound to destinations to a client that does not prove where it is going.
func (k heldKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signature, err := k.AlgorithmSigner.SignWithAlgorithm(random, data, algorithm)
	if err != nil {
		k.h.openSSHMay = true
	}
	return signature, err
}

// readPublicKey returns nil for a file that holds none.
func readPublicKey(path string) (ssh.PublicKey, error) {
	text, err := os.ReadFile(path)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(text)
	return key, err
}

func find(signers []ssh.Signer, key ssh.PublicKey) ssh.Signer {
	for _, signer := range signers {
		if key != nil && bytes.Equal(signer.PublicKey().Marshal(), key.Marshal()) {
			return signer
		}
	}
	return nil
}

func certified(paths []string, keys []ssh.Signer) (signers []ssh.Signer, err error) {
	for _, path := range paths {
		key, err := readPublicKey(path)
		if OutOfFiles(err) {
			return nil, err
		}
		if cert, ok := key.(*ssh.Certificate); ok && find(keys, cert.Key) != nil {
			if signer, err := ssh.NewCertSigner(cert, find(keys, cert.Key)); err == nil {
				signers = append(signers, signer)
			}
		}
	}
	return signers, nil
}

// acceptable drops repeats, and applies PubkeyAcceptedAlgorithms.
func (h *handshake) acceptable(all []ssh.Signer) (signers []ssh.Signer, err error) {
	available := slices.Concat(ssh.SupportedAlgorithms().PublicKeyAuths, ssh.InsecureAlgorithms().PublicKeyAuths)
	for _, algorithm := range slices.Clone(available) {
		available = append(available, certAlgorithm(algorithm))
	}
	allowed, err := h.host.Algorithms("pubkeyacceptedalgorithms", available, available)
	if err != nil {
		return nil, RefusedError{err}
	}
	for _, signer := range all {
		algorithms := []string{hostkeys.Bare(signer.PublicKey()).Type()}
		if algorithms[0] == ssh.KeyAlgoRSA {
			algorithms = []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA}
		}
		algorithms = slices.DeleteFunc(algorithms, func(algorithm string) bool {
			if isCert(signer) {
				algorithm = certAlgorithm(algorithm)
			}
			return !slices.Contains(allowed, algorithm)
		})
		algorithmSigner, ok := signer.(ssh.AlgorithmSigner)
		if !ok || find(signers, signer.PublicKey()) != nil || h.tooShort(signer.PublicKey()) {
			continue
		}
		if limited, err := ssh.NewSignerWithAlgorithms(algorithmSigner, algorithms); err == nil {
			signers = append(signers, limited)
		}
	}
	h.note("keys offered: %d", len(signers))
	return signers, nil
}

func certAlgorithm(algorithm string) string {
	return strings.TrimSuffix(algorithm, "@openssh.com") + "-cert-v01@openssh.com"
}

// privateKey is a key's text, parsed once for all logins.
type privateKey struct {
	text  []byte
	parse sync.Once
	// These are set by parse. An encrypted key has no signer, and may have no public part.
	public ssh.PublicKey
	signer ssh.Signer
	err    error

	// unlocked returns an encrypted key's signer. Dialer.asking guards it.
	unlocked func() (ssh.Signer, error)
}

// appendKey adds a signer for a key's text. One that ssh-agent holds needs no passphrase, and no private part at all.
func (h *handshake) appendKey(signers []ssh.Signer, name string, text []byte, public ssh.PublicKey, held []ssh.Signer) []ssh.Signer {
	cached, _ := h.keys.LoadOrStore(string(text)+h.Passphrase, &privateKey{text: text})
	key := cached.(*privateKey)
	key.parse.Do(func() {
		key.signer, key.err = ssh.ParsePrivateKey(text)
		if locked, ok := errors.AsType[*ssh.PassphraseMissingError](key.err); !ok {
			key.public, _, _, _, _ = ssh.ParseAuthorizedKey(text)
		} else if key.public = locked.PublicKey; h.Passphrase != "" {
			key.signer, key.err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(h.Passphrase))
		}
	})
	if key.err == nil {
		return append(signers, key.signer)
	}
	public = cmp.Or(key.public, public)
	if signer := find(held, public); signer != nil {
		return append(signers, signer)
	}
	locked := &lockedKey{h, name, key, public}
	switch _, encrypted := errors.AsType[*ssh.PassphraseMissingError](key.err); {
	case !encrypted:
		h.openSSHMay = h.openSSHMay || bytes.Contains(text, []byte("PRIVATE KEY")) // It knows more formats, and hardware keys.
		h.note("the key %s cannot be used (%v)", name, key.err)
	case !h.canAsk():
		h.note("the key %s needs a passphrase: add it to ssh-agent, or run on a terminal", name)
	case public != nil:
		return append(signers, locked)
	default:
		if signer, err := locked.unlock(); err == nil {
			return append(signers, signer)
		}
	}
	return signers
}

// lockedKey asks for its passphrase only once a server would accept it.
type lockedKey struct {
	h      *handshake
	name   string
	key    *privateKey
	public ssh.PublicKey
}

func (k *lockedKey) PublicKey() ssh.PublicKey { return k.public }

func (k *lockedKey) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(random, data, "")
}

func (k *lockedKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := k.unlock()
	if err != nil {
		return nil, err
	}
	return signer.(ssh.AlgorithmSigner).SignWithAlgorithm(random, data, algorithm)
}

func (k *lockedKey) unlock() (signer ssh.Signer, err error) {
	err = k.h.converse(func() error {
		if k.key.unlocked == nil {
			k.key.unlocked = sync.OnceValues(k.ask)
		}
		signer, err = k.key.unlocked()
		return err
	})
	return signer, err
}

func (k *lockedKey) ask() (ssh.Signer, error) {
	for range 3 {
		passphrase, err := k.h.askSecret("Passphrase for the key %s: ", k.name)
		if err != nil || passphrase == "" {
			break
		}
		if signer, err := ssh.ParsePrivateKeyWithPassphrase(k.key.text, []byte(passphrase)); err == nil {
			return signer, nil
		}
	}
	return nil, RefusedError{fmt.Errorf("the key %s was not given its passphrase", k.name)}
}
