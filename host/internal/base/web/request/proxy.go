package request

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"golang.org/x/net/proxy"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/weburl"
)

// proxyFor returns the proxy that the environment names for a URL, if any. Unlike net/http, it makes no exception for
// loopback.
func (c Client) proxyFor(target weburl.URL) (weburl.URL, error) {
	setting := func(name string) string {
		if value, set := c.env(name); set {
			return value
		}
		value, _ := c.env(strings.ToUpper(name))
		return value
	}
	name := target.Scheme + "_proxy"
	text := setting(name)
	if text == "" || bypasses(target, setting("no_proxy")) {
		return weburl.URL{}, nil
	}
	scheme, rest, found := strings.Cut(text, "://")
	if !found {
		scheme, rest = "http", text
	}
	// A proxy has no path, so all that comes before the last @ is the login, whatever signs that has.
	at := strings.LastIndexByte(rest, '@')
	address := weburl.Split(scheme + "://" + rest[at+1:])
	address.Login = rest[:max(at, 0)]
	if !isSOCKS(address) && address.Check() != nil { // Its text may hold a password.
		return weburl.URL{}, fmt.Errorf("%s in the environment is not the URL of an HTTP or SOCKS5 proxy", name)
	}
	return address, nil
}

// bypasses reports whether a list of domains, each with or without a port, covers a URL's host.
func bypasses(target weburl.URL, list string) bool {
	for domain := range strings.SplitSeq(strings.ToLower(list), ",") {
		domain = strings.TrimLeft(strings.TrimSpace(domain), ".")
		for _, host := range []string{target.Hostname(), "[" + target.Hostname() + "]", target.Host} {
			if domain != "" && strings.HasSuffix("."+strings.ToLower(host), "."+domain) {
				return true
			}
		}
	}
	return list == "*"
}

func isSOCKS(address weburl.URL) bool {
	return address.Scheme == "socks5" || address.Scheme == "socks5h"
}

// forwarded reports whether the proxy is given the request itself, and not asked for a tunnel.
func (e *exchange) forwarded() bool {
	return e.proxy.Host != "" && e.url.Scheme == "http" && !isSOCKS(e.proxy)
}

func proxyLogin(address weburl.URL) []abi.Header {
	if address.Login == "" {
		return nil
	}
	return []abi.Header{{Name: "Proxy-Authorization", Value: BasicAuthorization(address.Credentials())}}
}

func (e *exchange) reachByProxy(ctx context.Context) (net.Conn, error) {
	const socksPort = "1080"
	address := net.JoinHostPort(e.proxy.Hostname(), cmp.Or(e.proxy.Port(), socksPort))
	conn, err := e.dial(ctx, address)
	if err == nil && e.proxy.Scheme == "https" {
		conn, err = e.secureProxy(ctx, conn, address)
	}
	if err != nil || e.forwarded() {
		return conn, err
	}
	server := net.JoinHostPort(e.url.Hostname(), e.url.Port())
	if isSOCKS(e.proxy) {
		err = e.askSOCKS(conn, server)
	} else {
		err = e.askForTunnel(conn, server)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// secureProxy starts TLS with a proxy. People write https_proxy=https://HOST for a plain proxy, because Python has
// always spoken plainly there, so a proxy that does not answer in TLS is asked for its tunnel without.
func (e *exchange) secureProxy(ctx context.Context, conn net.Conn, address string) (net.Conn, error) {
	const patience = 5 * time.Second // A plain proxy may wait for the end of what it takes for a line.
	trusted, err := e.trusted()
	if err != nil {
		conn.Close()
		return nil, err
	}
	config, err := e.tlsConfig(trusted, e.proxy.Hostname())
	if err != nil {
		conn.Close()
		return nil, err
	}
	if e.forwarded() {
		return handshake(ctx, conn, config)
	}
	trial, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	secure, err := handshake(trial, conn, config)
	if err == nil || errors.Is(err, errUntrusted) {
		return secure, err
	}
	return e.dial(ctx, address)
}

func (e *exchange) askForTunnel(conn net.Conn, server string) error {
	headers := []abi.Header{{Name: "Host", Value: server}}
	for _, header := range e.op.Headers {
		if strings.EqualFold(header.Name, "Proxy-Authorization") {
			headers = append(headers, header)
		}
	}
	head, err := formatHead("CONNECT", server, WithHeaders(headers, proxyLogin(e.proxy)...))
	if err != nil {
		return err
	}
	if _, err := conn.Write(head); err != nil {
		return err
	}
	response, err := readHead(bufio.NewReader(conn)) // In TLS the client speaks first, so nothing follows the head.
	if err == nil && response.Status/100 != 2 {
		err = fmt.Errorf("the proxy refused a tunnel: %d %s", response.Status, response.Reason)
	}
	return err
}

func (e *exchange) askSOCKS(conn net.Conn, server string) error {
	var login *proxy.Auth
	if user, password := e.proxy.Credentials(); user != "" {
		login = &proxy.Auth{User: user, Password: password}
	}
	socks, err := proxy.SOCKS5("tcp", e.proxy.Host, login, opened{conn})
	if err == nil {
		_, err = socks.Dial("tcp", server)
	}
	return err
}

// opened is a dialer whose connection is there already.
type opened struct{ conn net.Conn }

func (o opened) Dial(string, string) (net.Conn, error) { return o.conn, nil }
