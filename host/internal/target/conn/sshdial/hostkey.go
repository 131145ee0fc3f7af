package sshdial

import (
	"bytes"
	"cmp"
	"crypto/rsa"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/target/conn/hostkeys"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
)

// keyNames returns the host's name for a certificate, and its name in known_hosts.
func (h *handshake) keyNames() (bare, listed string) {
	alias := h.host.Text("hostkeyalias")
	bare = strings.ToLower(cmp.Or(alias, h.host.Name))
	if alias != "" || h.host.Port == 22 {
		return bare, bare
	}
	return bare, fmt.Sprintf("[%s]:%d", bare, h.host.Port)
}

func (h *handshake) userFiles() []string {
	return h.host.Paths("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
}

func (h *handshake) lookUp(name string) (*hostkeys.Known, error) {
	system := h.host.Paths("globalknownhostsfile", "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2")
	return h.known.Lookup(slices.Concat(h.userFiles(), system), name)
}

// lookUpHost returns what is known for the host's port, or else for the host.
func (h *handshake) lookUpHost() (*hostkeys.Known, error) {
	bare, listed := h.keyNames()
	known, err := h.lookUp(listed)
	if err == nil && bare != listed && len(known.Keys)+len(known.Authorities) == 0 {
		return h.lookUp(bare)
	}
	return known, err
}

// judge also accepts, for a port of which nothing is known, the key that is known for the host without a port.
func (h *handshake) judge(key ssh.PublicKey) (verdict hostkeys.Verdict, place string, err error) {
	bare, listed := h.keyNames()
	known, err := h.lookUp(listed)
	if err != nil {
		return verdict, "", err
	}
	if verdict = known.Judge(bare, key); verdict == hostkeys.Unknown && bare != listed {
		portless, err := h.lookUp(bare)
		if err != nil {
			return verdict, "", err
		}
		if second := portless.Judge(bare, key); second != hostkeys.Changed {
			verdict = second
		}
	}
	return verdict, known.Place, nil
}

func (h *handshake) checkHostKey(_ string, _ net.Addr, key ssh.PublicKey) error {
	if h.hostKey != nil { // The session's keys are being renewed.
		if !bytes.Equal(hostkeys.Bare(key).Marshal(), h.hostKey.Marshal()) {
			return errors.New("the host key changed during the connection")
		}
		return nil
	}
	if err := h.admit(key); err != nil {
		return RefusedError{err}
	}
	h.hostKey = hostkeys.Bare(key)
	h.clock.Reset(loginTimeouts * h.Timeout)
	return nil
}

func (h *handshake) admit(key ssh.PublicKey) error {
	if h.tooShort(key) {
		return errors.New("the host key is shorter than RequiredRSASize")
	}
	loopback := h.host.Name == "localhost" || net.ParseIP(h.host.Name).IsLoopback()
	if loopback && h.host.Enabled("nohostauthenticationforlocalhost", false) {
		return nil
	}
	verdict, place, err := h.judge(h.withoutWeakCertificate(key))
	if err != nil {
		return err
	}
	if verdict == hostkeys.Unknown || verdict == hostkeys.Changed {
		if err := h.openSSHMayTrust(key); err != nil {
			return sshconfig.NeedsOpenSSH{Reason: err}
		}
	}
	const failed = "Host key verification failed"
	policy := strings.ToLower(cmp.Or(h.host.Text("stricthostkeychecking"), "ask"))
	lax := policy == "no" || policy == "false" || policy == "off"
	_, listed := h.keyNames()
	shown := hostkeys.Bare(key).Type() + " " + ssh.FingerprintSHA256(hostkeys.Bare(key))
	switch {
	case verdict == hostkeys.Trusted:
		return nil
	case verdict == hostkeys.Revoked:
		return fmt.Errorf("%s: the key %s is revoked", failed, shown)
	case verdict == hostkeys.Changed && lax:
		h.suspect = true
		h.Warn.At(diag.Pos{}, "the host key of %s is not the one at %s, so it is sent no password and no agent is forwarded to it", listed, place)
		return nil
	case verdict == hostkeys.Changed:
		return fmt.Errorf("%s: the key has changed to %s, so this may be another machine; if you expect that, remove the old key at %s", failed, shown, place)
	case lax || policy == "accept-new":
		h.remember(key)
		return nil
	case policy == "ask" && h.canAsk():
		if err := h.converse(func() error { return h.askAbout(key, shown) }); err != nil {
			return fmt.Errorf("%s: %w", failed, err)
		}
		return nil
	}
	return fmt.Errorf("%s: the key %s is not known; add it to known_hosts, or put -o StrictHostKeyChecking=accept-new in ssh_common_args", failed, shown)
}

// openSSHMayTrust says why ssh might trust a host key that known_hosts does not settle here, or returns nil.
func (h *handshake) openSSHMayTrust(key ssh.PublicKey) error {
	if h.host.Enabled("verifyhostkeydns", false) {
		return errors.New("the host key is not known, and the built-in SSH client lacks the option VerifyHostKeyDNS")
	}
	// Whether a pattern counts depends on OpenSSH's version.
	name, _ := h.keyNames()
	cert, ok := key.(*ssh.Certificate)
	if ok && !slices.Contains(cert.ValidPrincipals, name) && sshconfig.Match(name, cert.ValidPrincipals) {
		return errors.New("the host's certificate names it only by a pattern")
	}
	return nil
}

// withoutWeakCertificate returns the bare key of a certificate that is signed in a way that CASignatureAlgorithms forbids.
func (h *handshake) withoutWeakCertificate(key ssh.PublicKey) ssh.PublicKey {
	cert, ok := key.(*ssh.Certificate)
	if !ok {
		return key
	}
	safe := ssh.SupportedAlgorithms().PublicKeyAuths
	allowed, _ := h.host.Algorithms("casignaturealgorithms", safe, slices.Concat(safe, ssh.InsecureAlgorithms().PublicKeyAuths))
	if slices.Contains(allowed, cert.Signature.Format) {
		return key
	}
	return cert.Key
}

func (h *handshake) askAbout(key ssh.PublicKey, shown string) error {
	if verdict, _, _ := h.judge(key); verdict == hostkeys.Trusted {
		return nil // Another login asked meanwhile.
	}
	_, listed := h.keyNames()
	for question := fmt.Sprintf("The host %s is not known. Its key is %s.\nTrust it (yes/no)? ", listed, shown); ; question = "Please answer yes or no: " {
		answer, err := h.Terminal.Ask(question)
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "yes" {
			h.remember(key)
			return nil
		}
		if answer == "no" || answer == "" || err != nil {
			return errors.New("the key was not accepted")
		}
	}
}

func (h *handshake) remember(key ssh.PublicKey) {
	if files := h.userFiles(); len(files) > 0 {
		_, listed := h.keyNames()
		if err := h.known.Add(files[0], listed, hostkeys.Bare(key), h.host.Enabled("hashknownhosts", false)); err != nil {
			h.Warn.At(diag.Pos{}, "new host keys cannot be remembered: %v", err)
		}
	}
}

func (h *handshake) tooShort(key ssh.PublicKey) bool {
	plain, ok := hostkeys.Bare(key).(ssh.CryptoPublicKey)
	if !ok {
		return false
	}
	rsaKey, ok := plain.CryptoPublicKey().(*rsa.PublicKey)
	return ok && rsaKey.N.BitLen() < h.host.Number("requiredrsasize", 1024)
}
