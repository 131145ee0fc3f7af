package sshdial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
)

// handshake is one attempt at a login.
type handshake struct {
	*Dialer
	Login
	host *sshconfig.Host

	// clock ends an attempt that takes too long. It stands still while the operator is asked.
	clock *time.Timer
	asked bool

	// hostKey is the key that was accepted, and suspect says that it is not the known one.
	hostKey ssh.PublicKey
	suspect bool
	// notes say why credentials were not used.
	notes []string
	// passwordSent says that the server has had the password, and has not accepted it yet.
	passwordSent bool
	// stepsPassed counts the methods that have succeeded where the server wants several.
	stepsPassed int
	// openSSHMay says that OpenSSH's client has a way in that this one lacks.
	openSSHMay bool
	// agent is the connection to ssh-agent, if one was made.
	agent io.Closer
}

// Logging in, after the host has shown its key, may wait for a directory server or for a finger on a token.
const loginTimeouts = 6

func (h *handshake) run(ctx context.Context) (*Client, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	config, err := h.clientConfig()
	if err != nil {
		return nil, RefusedError{err}
	}
	via, err := h.jumpHost(ctx)
	if err != nil {
		return nil, err
	}
	h.clock = time.AfterFunc(h.Timeout, func() { cancel(errors.New("the connection timed out")) })
	defer h.clock.Stop()
	w, err := h.connect(ctx, via)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if w.files == 0 {
		w.Conn = severable(w.Conn)
	}
	spare := context.AfterFunc(ctx, func() { w.Close() })
	conn, channels, requests, err := ssh.NewClientConn(w, h.host.Address(), config)
	if h.agent != nil {
		h.agent.Close()
	}
	if !spare() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, h.explain(err, w)
	}
	return h.newClient(ssh.NewClient(conn, channels, requests), w), nil
}

func (h *handshake) explain(err error, w *wire) error {
	if refusal, ok := errors.AsType[RefusedError](err); ok {
		return refusal
	}
	_, networkFault := errors.AsType[*net.OpError](err)
	text := err.Error()
	switch {
	case !w.greeted.Load():
		return w.turnedAway()
	case errors.Is(err, ErrPasswordRefused) || strings.Contains(text, "unable to authenticate") || strings.Contains(text, "Too many authentication failures"):
		return h.refusal(strings.Join(append([]string{"Permission denied"}, h.notes...), "; "), h.openSSHMay || h.host.MayHaveMaster())
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed) || errors.Is(err, io.ErrClosedPipe):
		err = fmt.Errorf("%w during the login (%w)", errClosed, io.EOF)
	case !networkFault && !strings.Contains(text, "ssh: disconnect"):
		return h.refusal(text, true) // There is no common algorithm, or the server or ssh-agent does something unknown.
	}
	if h.passwordSent && h.Password != "" { // Hanging up may be how this server refuses a password.
		return h.refusal(err.Error(), false)
	}
	return err
}

func (h *handshake) refusal(text string, openSSHMay bool) error {
	err := errors.New(text)
	if h.passwordSent {
		err = fmt.Errorf("%s; %w", text, ErrPasswordRefused)
	}
	if openSSHMay {
		err = sshconfig.NeedsOpenSSH{Reason: err}
	}
	return RefusedError{err}
}

func (h *handshake) clientConfig() (*ssh.ClientConfig, error) {
	known, err := h.lookUpHost()
	if err != nil {
		return nil, err
	}
	config := &ssh.ClientConfig{User: h.host.User, HostKeyCallback: h.checkHostKey, Auth: h.methods(), AuthCallback: h.noteOffer}
	safe, unsafe := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	for _, choice := range []struct {
		option       string
		into         *[]string
		safe, unsafe []string
	}{
		{"ciphers", &config.Ciphers, safe.Ciphers, unsafe.Ciphers},
		{"macs", &config.MACs, safe.MACs, unsafe.MACs},
		{"kexalgorithms", &config.KeyExchanges, safe.KeyExchanges, append(unsafe.KeyExchanges, "curve25519-sha256@libssh.org")},
		{"hostkeyalgorithms", &config.HostKeyAlgorithms, safe.HostKeys, unsafe.HostKeys},
	} {
		if *choice.into, err = h.host.Algorithms(choice.option, choice.safe, slices.Concat(choice.safe, choice.unsafe)); err != nil {
			return nil, err
		}
	}
	config.HostKeyAlgorithms = known.Prefer(config.HostKeyAlgorithms)
	// Of the allowed ciphers these are by far the fastest here, though ssh's own list begins with another.
	slices.SortStableFunc(config.Ciphers, func(a, b string) int { return strings.Count(b, "-gcm") - strings.Count(a, "-gcm") })
	return config, nil
}

func (h *handshake) canAsk() bool {
	return h.Terminal.Interactive() && !h.host.Enabled("batchmode", false)
}

// converse runs questions to the operator, one login at a time.
func (h *handshake) converse(questions func() error) error {
	h.clock.Stop()
	defer h.clock.Reset(loginTimeouts * h.Timeout)
	h.asking.Lock()
	defer h.asking.Unlock()
	h.asked = true
	return questions()
}

func (h *handshake) askSecret(format string, args ...any) (string, error) {
	answer, err := h.Terminal.AskSecret(fmt.Sprintf(format, args...))
	if err != nil {
		return "", RefusedError{fmt.Errorf("no answer was given: %w", err)}
	}
	h.Secret(answer)
	return answer, nil
}

func (h *handshake) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(h.notes, text) {
		h.notes = append(h.notes, text)
	}
}
