package ops

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// maxGreeting bounds what Connect keeps of a server's words.
const maxGreeting = 1 << 20

func (c *batchRun) connect(op *abi.Connect) ([]byte, error) {
	conn, err := c.dial(c.ctx, net.JoinHostPort(op.Host, strconv.Itoa(op.Port)), milliseconds(op.TimeoutMS))
	if err != nil {
		return nil, networkError(err)
	}
	defer conn.Close()
	if op.ListenMS <= 0 {
		return nil, nil
	}
	defer context.AfterFunc(c.ctx, func() { conn.Close() })()
	if err := conn.SetReadDeadline(time.Now().Add(milliseconds(op.ListenMS))); err != nil {
		return nil, err
	}
	var said bytes.Buffer
	_, _ = said.ReadFrom(io.LimitReader(conn, maxGreeting)) // However the listening ends, the port was open.
	return said.Bytes(), c.ctx.Err()
}

// lookUp returns a host's addresses.
func (c *batchRun) lookUp(host string) ([]string, error) {
	if addresses := c.addressesOf(host); addresses[0] != host {
		return addresses, nil
	}
	return net.DefaultResolver.LookupHost(c.ctx, host)
}

// dial tries each of a host's addresses in turn, each with the whole timeout. It returns the first one's error.
func (c *batchRun) dial(ctx context.Context, address string, timeout time.Duration) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: timeout}
	var first error
	for _, ip := range c.addressesOf(host) {
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(ip, port))
		if err == nil {
			return conn, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// networkError gives a timeout its code.
func networkError(err error) error {
	if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		return failure(abi.CodeTimeout, "timed out")
	}
	return err
}

func milliseconds(n int64) time.Duration {
	const longest = 1 << 40 // It keeps the product from overflowing.
	return time.Duration(min(max(n, 0), longest)) * time.Millisecond
}
