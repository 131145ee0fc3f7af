package request

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// connectByOpenSSL leaves TLS to the machine's openssl program, for the servers that crypto/tls cannot agree with: it
// has no DHE, no CBC with SHA-384, and only a few curves. The certificate is checked against the same authorities,
// and nothing is sent before that has passed.
//
//	request <-- pipes --> openssl s_client <-- private socket --> relay <--> server or proxy
func (e *exchange) connectByOpenSSL(ctx context.Context, trusted []byte, reason error) (io.ReadWriteCloser, error) {
	program, err := exec.LookPath("openssl")
	if err != nil {
		return nil, fmt.Errorf("%w; with the program openssl installed, more kinds of TLS work", reason)
	}
	t := new(tunnel)
	if t.server, err = e.reach(ctx); err != nil {
		return nil, err
	}
	if err := t.start(ctx, program, e.openSSLFlags(), trusted); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (e *exchange) openSSLFlags() []string {
	// -quiet also keeps it from taking lines of the request for commands.
	flags := []string{"s_client", "-quiet", "-verify_quiet", "-no_tls1", "-no_tls1_1"}
	host, check := e.url.Hostname(), "-verify_ip"
	if net.ParseIP(host) == nil {
		flags, check = append(flags, "-servername", host), "-verify_hostname"
	}
	if !e.op.Insecure {
		flags = append(flags, "-verify_return_error", "-partial_chain", check, host)
	}
	if e.op.Cert != "" {
		cert := e.abs(e.op.Cert)
		flags = append(flags, "-cert", cert, "-cert_chain", cert, "-key", cmp.Or(e.abs(e.op.Key), cert))
	}
	return append(flags, "-cipher", cmp.Or(strings.Join(e.op.Ciphers, ":"), "DEFAULT"))
}

// tunnel is a running openssl.
type tunnel struct {
	server   net.Conn
	folder   string
	listener net.Listener
	cmd      *exec.Cmd
	in       io.WriteCloser
	out      io.Reader
	stderr   bytes.Buffer
	wait     func() error
	// lost tells why the server's side ended, if that was not in good order.
	lost chan error
}

func (t *tunnel) start(ctx context.Context, program string, flags []string, trusted []byte) (err error) {
	if t.folder, err = os.MkdirTemp("", "playwarden-tls-"); err != nil {
		return err
	}
	if len(trusted) > 0 {
		authorities := filepath.Join(t.folder, "trusted.pem")
		if err := os.WriteFile(authorities, trusted, 0o600); err != nil {
			return err
		}
		flags = append(flags, "-CAfile", authorities, "-no-CApath")
	}
	socket := filepath.Join(t.folder, "socket")
	if t.listener, err = net.Listen("unix", socket); err != nil {
		return err
	}
	t.cmd = exec.CommandContext(ctx, program, append(flags, "-unix", socket)...)
	t.cmd.Stderr = &t.stderr
	if t.in, err = t.cmd.StdinPipe(); err != nil {
		return err
	}
	if t.out, err = t.cmd.StdoutPipe(); err != nil {
		return err
	}
	if err := t.cmd.Start(); err != nil {
		return err
	}
	t.wait, t.lost = sync.OnceValue(t.cmd.Wait), make(chan error, 1)
	go t.relay()
	return nil
}

func (t *tunnel) relay() {
	near, err := t.listener.Accept()
	if err != nil {
		return // openssl has failed without connecting, and says why.
	}
	defer near.Close()
	go func() { _, _ = io.Copy(t.server, near) }() // The other direction sees whatever ends this one.
	if _, err := io.Copy(near, t.server); isTimeout(err) {
		t.lost <- err
	}
}

func (t *tunnel) Write(p []byte) (int, error) {
	n, err := t.in.Write(p)
	if err != nil {
		_, _ = io.Copy(io.Discard, t.out) // It has ended, and only its reason matters.
		err = cmp.Or(t.failure(), err)
	}
	return n, err
}

func (t *tunnel) Read(p []byte) (int, error) {
	n, err := t.out.Read(p)
	if errors.Is(err, io.EOF) {
		err = cmp.Or(t.failure(), err)
	}
	return n, err
}

// failure waits for openssl, and returns what went wrong.
func (t *tunnel) failure() error {
	exit := t.wait()
	said := strings.TrimSpace(t.stderr.String())
	select {
	case err := <-t.lost:
		return err
	default:
	}
	switch {
	case exit == nil || strings.Contains(said, "unexpected eof while reading"): // Many servers just hang up at the end.
		return nil
	case strings.Contains(said, "certificate verify failed"):
		first, _, _ := strings.Cut(said[max(strings.Index(said, "verify error:"), 0):], "\n")
		return fmt.Errorf("%w: %s", errUntrusted, strings.Replace(first, "hostname mismatch", wrongName, 1))
	}
	return fmt.Errorf("openssl failed (%w): %s", exit, said)
}

func (t *tunnel) Close() error {
	if t.wait != nil {
		_ = t.cmd.Process.Kill() // It may have ended already.
		_ = t.wait()
	}
	if t.listener != nil {
		t.listener.Close()
	}
	return errors.Join(t.server.Close(), os.RemoveAll(t.folder))
}
