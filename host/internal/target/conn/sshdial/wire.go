package sshdial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
)

// wire is the byte stream under an SSH connection.
type wire struct {
	net.Conn
	// files is how many file descriptors it takes.
	files int
	// reads counts the times that bytes arrived, and greeted says that a server's greeting was among them.
	reads   atomic.Int64
	greeted atomic.Bool
	// cut is set before any session can learn of a failure, so that none is blamed for it.
	cut atomic.Bool
	// complaint, if set, returns what a ProxyCommand said, once the wire is closed.
	complaint func() string
	// hurry, if set, is called after each read until the login is over.
	hurry atomic.Pointer[func()]
}

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if n > 0 {
		w.reads.Add(1)
		if !w.greeted.Load() && bytes.IndexByte(p[:n], '-') >= 0 { // as in "SSH-2.0", which is read a byte at a time
			w.greeted.Store(true)
		}
		if hurry := w.hurry.Load(); hurry != nil {
			(*hurry)()
		}
	}
	return n, w.note(err)
}

func (w *wire) Write(p []byte) (int, error) {
	n, err := w.Conn.Write(p)
	return n, w.note(err)
}

func (w *wire) note(err error) error {
	if err != nil {
		w.cut.Store(true)
	}
	return err
}

// busyProxy matches what "ssh -W" says when its own server turns it away. With -q it says nothing.
var busyProxy = regexp.MustCompile(`^$|exchange_identification|MaxStartups|Connection (closed|reset) by`)

func (w *wire) turnedAway() error {
	if w.complaint == nil {
		return errTurnedAway
	}
	said := w.complaint()
	if busyProxy.MatchString(said) {
		return fmt.Errorf("%w, through ProxyCommand %s", errTurnedAway, said)
	}
	return fmt.Errorf("ProxyCommand failed: %s", said)
}

func (h *handshake) connect(ctx context.Context, via *Client) (*wire, error) {
	if via != nil {
		conn, err := via.ssh.DialContext(ctx, "tcp", h.host.Address())
		if err == nil {
			return &wire{Conn: conn}, nil
		}
		// A bastion that allows each connection only one host still lets the command through.
		if h.host.Text("proxycommand") == "" || ctx.Err() != nil {
			return nil, fmt.Errorf("the jump host cannot reach it: %w", err)
		}
	}
	if command := h.host.Text("proxycommand"); command != "" {
		return startProxy(h.host.Expand(command))
	}
	network := map[string]string{"inet": "4", "inet6": "6"}[strings.ToLower(h.host.Text("addressfamily"))]
	dialer := net.Dialer{KeepAlive: -1}
	if from := h.host.Text("bindaddress"); from != "" {
		var err error
		if dialer.LocalAddr, err = net.ResolveTCPAddr("tcp", net.JoinHostPort(from, "0")); err != nil {
			return nil, err
		}
	}
	conn, err := h.dialHost(ctx, dialer, "tcp"+network)
	if errors.Is(err, syscall.ECONNRESET) {
		return nil, errTurnedAway
	} else if failed, ok := errors.AsType[*net.OpError](err); ok {
		return nil, failed.Err // The caller names the address.
	} else if err != nil {
		return nil, err
	}
	w := &wire{Conn: conn, files: 1}
	w.hurry.Store(new(quickAck(conn.(*net.TCPConn))))
	return w, nil
}
