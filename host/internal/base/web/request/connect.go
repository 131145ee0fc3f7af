package request

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"
)

func (e *exchange) timeout() time.Duration {
	const longest = 1 << 40 // It keeps the product from overflowing.
	return time.Duration(min(max(e.op.TimeoutMS, 0), longest)) * time.Millisecond
}

// connect returns a connection on which the request can be written. It is closed when ctx ends.
func (e *exchange) connect(ctx context.Context) (io.ReadWriteCloser, error) {
	if e.url.Scheme == "http" {
		return e.reach(ctx)
	}
	trusted, err := e.trusted()
	if err != nil {
		return nil, err
	}
	config, err := e.tlsConfig(trusted, e.url.Hostname())
	if err != nil {
		return nil, err
	}
	suites, known := cipherSuites(e.op.Ciphers)
	if !known {
		return e.connectByOpenSSL(ctx, trusted, errors.New("those ciphers are not built in"))
	}
	config.CipherSuites = suites
	conn, err := e.reach(ctx)
	if err != nil {
		return nil, err
	}
	secure, err := handshake(ctx, conn, config)
	if err != nil && ctx.Err() == nil && isMismatch(err) {
		return e.connectByOpenSSL(ctx, trusted, err)
	}
	return secure, err
}

// handshake closes conn if it fails.
func handshake(ctx context.Context, conn net.Conn, config *tls.Config) (net.Conn, error) {
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secure, nil
}

// isMismatch reports whether a handshake may have failed only because the two sides have no algorithm in common.
// Servers say that in many ways, and some just hang up.
func isMismatch(err error) bool {
	_, noTLS := errors.AsType[tls.RecordHeaderError](err)
	return !noTLS && !errors.Is(err, errUntrusted) && !isTimeout(err)
}

func isTimeout(err error) bool {
	late, ok := errors.AsType[net.Error](err)
	return ok && late.Timeout()
}

// reach connects to the server, or to what stands for it.
func (e *exchange) reach(ctx context.Context) (net.Conn, error) {
	if e.proxy.Host != "" {
		return e.reachByProxy(ctx)
	}
	return e.dial(ctx, net.JoinHostPort(e.url.Hostname(), e.url.Port()))
}

func (e *exchange) dial(ctx context.Context, address string) (conn net.Conn, err error) {
	dialer := net.Dialer{Timeout: e.timeout()}
	switch {
	case e.op.Socket != "":
		conn, err = dialer.DialContext(ctx, "unix", e.abs(e.op.Socket))
	case e.Dial != nil:
		conn, err = e.Dial(ctx, address, e.timeout())
	default:
		conn, err = dialer.DialContext(ctx, "tcp", address)
	}
	if err != nil {
		return nil, err
	}
	return &watchedConn{conn, e.timeout(), context.AfterFunc(ctx, func() { conn.Close() })}, nil
}

// watchedConn fails once nothing has moved in either direction for its timeout, however long the whole takes.
type watchedConn struct {
	net.Conn
	timeout     time.Duration
	stopClosing func() bool
}

func (c *watchedConn) extend() {
	if c.timeout > 0 {
		_ = c.SetDeadline(time.Now().Add(c.timeout)) // It fails only on a closed connection, as does what follows.
	}
}

func (c *watchedConn) Read(p []byte) (int, error) {
	c.extend()
	return c.Conn.Read(p)
}

func (c *watchedConn) Write(p []byte) (int, error) {
	c.extend()
	return c.Conn.Write(p)
}

func (c *watchedConn) Close() error {
	c.stopClosing()
	return c.Conn.Close()
}
