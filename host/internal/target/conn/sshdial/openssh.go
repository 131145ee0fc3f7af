package sshdial

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
	"github.com/playwarden/playwarden/internal/printable"
)

// FailureCode is the exit code with which ssh reports a failure of its own.
const FailureCode = 255

// Master is a login that OpenSSH's client has made, and that its master process holds for later commands.
type Master struct {
	Host *sshconfig.Host
	// Suspect says that the host's key is not the known one, and that it must be sent no password.
	Suspect bool

	login Login
	// dir is a private folder, which holds the socket.
	dir string
	// control names the socket to ssh. It is empty if the master is the operator's own.
	control []string
	// hasSocket is false for a wrapper that ignores ControlPath, with which each command logs in by itself.
	hasSocket bool
	keyAgent  net.Listener
}

// DialOpenSSH logs in with OpenSSH's client. ctx bounds the login, not the connection.
func (d *Dialer) DialOpenSSH(ctx context.Context, login Login) (*Master, error) {
	host, err := sshconfig.Resolve(ctx, login.Executable, login.Args, login.Destination)
	if err != nil {
		return nil, RefusedError{err}
	}
	login.Timeout = cmp.Or(host.Duration("connecttimeout"), login.Timeout)
	m := &Master{Host: host, login: login}
	// The operator may have opened this one with a second factor.
	if host.MayHaveMaster() && m.tell(ctx, "check") == nil {
		return m, nil
	}
	if m.dir, err = newAskpassFolder(); err != nil {
		return nil, err
	}
	m.control = []string{"-o", "ControlPath=" + strconv.Quote(strings.ReplaceAll(m.socket(), "%", "%%"))}
	err = m.serveKey()
	if err == nil {
		err = m.logInPatiently(ctx, d)
	}
	if err != nil {
		m.Close()
		return nil, fmt.Errorf("cannot log in to %s as %s: %w", host.Address(), host.User, err)
	}
	return m, nil
}

func (m *Master) socket() string { return filepath.Join(m.dir, "s") }

// logInPatiently waits for a server that turns connections away.
func (m *Master) logInPatiently(ctx context.Context, d *Dialer) error {
	start := time.Now()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := m.logIn(ctx, &handshake{Dialer: d, Login: m.login, host: m.Host})
		if err == nil {
			d.progress.Store(time.Now().UnixNano())
			d.Log.Debug("logged in with OpenSSH's client", "user", m.Host.User, "address", m.Host.Address(), "took", time.Since(start))
		}
		if !errors.Is(err, errTurnedAway) || !d.stillHopeful(start, m.login.Timeout) {
			return err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
			return err
		}
	}
}

// logIn runs a command that does nothing, after which ssh leaves its master in the background. That ends by itself
// a minute after its last command, so a killed run leaves nothing behind for long.
func (m *Master) logIn(ctx context.Context, h *handshake) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	h.clock = time.AfterFunc((1+loginTimeouts)*h.Timeout, func() { cancel(errors.New("the connection timed out")) })
	defer h.clock.Stop()
	// ssh keeps the terminal, on which a ProxyCommand may ask questions, but must survive the operator's first Ctrl-C.
	args := slices.Concat(
		[]string{"-c", `trap '' INT; exec "$@"`, "sh", h.Executable}, m.control,
		[]string{"-o", "ControlMaster=auto", "-o", "ControlPersist=60s", "-o", "NumberOfPasswordPrompts=1"}, h.Args,
	)
	if h.Password == "" {
		args = append(args, "-o", "PasswordAuthentication=no", "-o", "KbdInteractiveAuthentication=no")
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", append(args, "-T", h.Destination, "true")...)
	var stderr bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &firstBytes{&stderr, 64 << 10}, 100*time.Millisecond
	questions, err := startAskpass(h, m.dir, cmd, cancel)
	if err != nil {
		return err
	}
	err = cmd.Run()
	printed := stderr.String()
	// Any other code is the command's, which a router may not have.
	succeeded := cmd.ProcessState != nil && cmd.ProcessState.Exited() && cmd.ProcessState.ExitCode() != FailureCode
	questions.stop(succeeded, printed)
	if !succeeded {
		return cmp.Or(context.Cause(ctx), explainOpenSSH(err, printed, h.passwordSent))
	}
	_, err = os.Stat(m.socket())
	m.hasSocket = err == nil
	m.Suspect = strings.Contains(printed, "REMOTE HOST IDENTIFICATION HAS CHANGED")
	if m.Suspect {
		h.Warn.At(diag.Pos{}, "the host key of %s is not the known one, so it is sent no password and no agent is forwarded to it", m.Host.Name)
	}
	return nil
}

var (
	sshTurnedAway = regexp.MustCompile(`(kex|ssh)_exchange_identification|MaxStartups`)
	sshProxyGone  = regexp.MustCompile(`UNKNOWN port 65535`)
	sshRefused    = regexp.MustCompile(`Permission denied|Host key verification failed|Too many authentication|Unable to negotiate|Bad \w+|command-line`)
)

func explainOpenSSH(exit error, printed string, passwordSent bool) error {
	lines := strings.Split(strings.TrimSpace(printed), "\n")
	said := cmp.Or(printable.Line(strings.Join(lines[max(len(lines)-4, 0):], " ")), fmt.Sprint("ssh: ", exit))
	switch {
	case passwordSent || sshRefused.MatchString(said):
		return RefusedError{errors.New(said)}
	case sshTurnedAway.MatchString(said) && !sshProxyGone.MatchString(said):
		return fmt.Errorf("%w: %s", errTurnedAway, said)
	}
	return errors.New(said)
}

// serveKey offers a key that was given as text through an ssh-agent of our own, so that it is never written to disk.
func (m *Master) serveKey() error {
	if m.login.Key == "" {
		return nil
	}
	key, err := ssh.ParseRawPrivateKey([]byte(m.login.Key))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		key, err = ssh.ParseRawPrivateKeyWithPassphrase([]byte(m.login.Key), []byte(m.login.Passphrase))
	}
	keyring := agent.NewKeyring()
	if err == nil {
		err = keyring.Add(agent.AddedKey{PrivateKey: key})
	}
	if err != nil {
		return RefusedError{fmt.Errorf("ansible_private_key cannot be used: %w", err)}
	}
	held, _ := keyring.List() // Only a locked keyring fails.
	socket, public := filepath.Join(m.dir, "agent"), filepath.Join(m.dir, "key.pub")
	if err := os.WriteFile(public, ssh.MarshalAuthorizedKey(held[0]), 0o600); err != nil {
		return err
	}
	if m.keyAgent, err = net.Listen("unix", socket); err != nil {
		return err
	}
	go func() {
		for {
			conn, err := m.keyAgent.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				_ = agent.ServeAgent(keyring, conn) // It ends when ssh hangs up.
			}()
		}
	}()
	m.login.Args = slices.Concat([]string{"-o", "IdentityAgent=" + strconv.Quote(socket), "-i", public}, m.login.Args)
	return nil
}

// Command returns the ssh that runs a line over the master's connection.
func (m *Master) Command(line string, terminal bool) *exec.Cmd {
	// The master has the forwardings. Asking again for one that has failed would make ssh log in afresh.
	own := []string{"-o", "ControlMaster=no", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes", "-o", "PermitLocalCommand=no"}
	last := []string{"-e", "none", "-T"}
	if terminal {
		last = append(last, "-tt")
	}
	return exec.Command(m.login.Executable, slices.Concat(m.control, own, m.login.Args, last, []string{m.login.Destination, line})...)
}

// tell sends the master a control command.
func (m *Master) tell(ctx context.Context, command string) error {
	ctx, cancel := context.WithTimeout(ctx, m.login.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, m.login.Executable, slices.Concat(m.control, m.login.Args, []string{"-O", command, m.login.Destination})...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Run()
}

// Err returns why the connection ended, or nil while it lasts.
func (m *Master) Err() error {
	if !m.hasSocket {
		return nil
	}
	if _, err := os.Stat(m.socket()); err != nil {
		return errClosed
	}
	return nil
}

// Close ends the master, unless it is the operator's own.
func (m *Master) Close() {
	if m.dir == "" {
		return
	}
	if _, err := os.Stat(m.socket()); err == nil {
		_ = m.tell(context.Background(), "exit") // If it does not hear, ControlPersist ends it.
	}
	if m.keyAgent != nil {
		m.keyAgent.Close()
	}
	_ = os.RemoveAll(m.dir) // It holds no secret.
}
