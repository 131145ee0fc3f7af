// Package request makes one HTTP/1.1 request from the machine that it runs on: through the proxy that the environment
// names, with the user's .netrc, and trusting what the system trusts. Redirects and challenges are package visit's.
//
// It writes and reads the heads itself, since net/http encodes URLs anew, and refuses the sloppy responses of many
// devices and old servers.
package request

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/weburl"
)

// Client is what a request takes from the machine. The zero value uses this process's own.
type Client struct {
	// Env looks up an environment variable.
	Env func(name string) (string, bool)
	// Dir is what relative paths start from.
	Dir string
	// Netrc is the path of the user's .netrc.
	Netrc string
	// Dial opens a TCP connection.
	Dial func(ctx context.Context, address string, timeout time.Duration) (net.Conn, error)
}

func (c Client) env(name string) (string, bool) {
	if c.Env == nil {
		return os.LookupEnv(name)
	}
	return c.Env(name)
}

func (c Client) abs(path string) string {
	if c.Dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return c.Dir + "/" + path
}

// exchange is one request and its response.
type exchange struct {
	Client
	op  *abi.HTTP
	url weburl.URL
	// proxy has no Host if the request goes straight to the server.
	proxy weburl.URL
}

// Send makes the request that op describes, with a body of so many bytes in place of op's own. The caller closes the
// response's body, which ends with io.ErrUnexpectedEOF if the server sends less than it promised.
func (c Client) Send(ctx context.Context, op *abi.HTTP, body io.Reader, size int64) (*abi.HTTPResponse, io.ReadCloser, error) {
	e := &exchange{Client: c, op: op, url: weburl.Split(op.URL)}
	err := e.url.Check()
	if err == nil && !op.NoProxy && op.Socket == "" {
		e.proxy, err = c.proxyFor(e.url)
	}
	if err != nil {
		return nil, nil, err
	}
	head, err := e.head(size)
	if err != nil {
		return nil, nil, err
	}
	conn, err := e.connect(ctx)
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	response, content, err := e.converse(conn, head, body, size)
	if err != nil {
		conn.Close()
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	return response, struct {
		io.Reader
		io.Closer
	}{content, conn}, nil
}

func (e *exchange) method() string { return cmp.Or(e.op.Method, "GET") }

func (e *exchange) head(size int64) ([]byte, error) {
	headers := []abi.Header{
		{Name: "Host", Value: weburl.Unescape(e.url.Host)}, {Name: "Accept-Encoding", Value: "identity"},
		{Name: "User-Agent", Value: "playwarden"}, // Some servers refuse a request without one.
	}
	headers = WithHeaders(headers, e.op.Headers...)
	if e.op.Netrc {
		if user, password := e.netrc(e.url.Hostname()); user != "" && password != "" {
			headers = WithHeaders(headers, abi.Header{Name: "Authorization", Value: BasicAuthorization(user, password)})
		}
	}
	target := e.url.Target()
	if e.forwarded() {
		target = "http://" + e.url.Host + target
		headers = WithHeaders(headers, proxyLogin(e.proxy)...)
	} else if e.proxy.Host != "" {
		headers = WithoutHeaders(headers, "Proxy-Authorization") // The proxy gets it when it is asked for the tunnel.
	}
	headers = WithoutHeaders(headers, "Content-Length", "Transfer-Encoding") // They must tell the truth.
	if size > 0 || slices.Contains([]string{"POST", "PUT", "PATCH"}, e.method()) {
		headers = append(headers, abi.Header{Name: "Content-Length", Value: strconv.FormatInt(size, 10)})
	}
	return formatHead(e.method(), target, WithHeaders(headers, abi.Header{Name: "Connection", Value: "close"}))
}

// converse sends all of the request before it reads, so that a hasty 200 cannot cut an upload short.
func (e *exchange) converse(conn io.ReadWriter, head []byte, body io.Reader, size int64) (*abi.HTTPResponse, io.Reader, error) {
	out := bufio.NewWriterSize(conn, 64<<10)
	_, err := out.Write(head)
	if err == nil && size > 0 {
		_, err = io.CopyN(struct{ io.Writer }{out}, body, size) // Without ReadFrom, the writer keeps only its own errors.
	}
	unsent := out.Flush()
	if err != nil && unsent == nil {
		return nil, nil, fmt.Errorf("the request's body cannot be read: %w", err)
	}
	if isTimeout(unsent) {
		return nil, nil, unsent
	}
	in := bufio.NewReader(conn)
	response, err := readHead(in)
	// A server that refuses a request may hang up without reading it all, and its reason says more than a broken pipe.
	if unsent != nil && (err != nil || response.Status < 300) {
		return nil, nil, unsent
	}
	if err != nil {
		return nil, nil, err
	}
	response.URL = e.op.URL
	content := bodyOf(response, e.method(), in)
	if e.op.Decompress && strings.EqualFold(response.Header("content-encoding"), "gzip") {
		content, err = decompress(content)
	}
	return response, content, err
}

func decompress(packed io.Reader) (io.Reader, error) {
	content, err := gzip.NewReader(packed)
	if errors.Is(err, io.EOF) {
		return strings.NewReader(""), nil
	}
	if err != nil {
		return nil, fmt.Errorf("the response cannot be decompressed: %w", err)
	}
	return content, nil
}

// WithHeaders returns headers with others in the place of those that have their names.
func WithHeaders(headers []abi.Header, others ...abi.Header) []abi.Header {
	var names []string
	for _, other := range others {
		names = append(names, other.Name)
	}
	return append(WithoutHeaders(headers, names...), others...)
}

// WithoutHeaders returns a copy of headers that lacks those with these names.
func WithoutHeaders(headers []abi.Header, names ...string) []abi.Header {
	return slices.DeleteFunc(slices.Clone(headers), func(h abi.Header) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(h.Name, name) })
	})
}

// BasicAuthorization returns the value of an Authorization header for a user and a password.
func BasicAuthorization(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}
