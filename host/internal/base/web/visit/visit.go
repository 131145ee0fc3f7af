// Package visit carries an HTTP operation across its redirects and challenges, and decides which server gets which
// credentials and cookies. The caller makes each request, so it can check each one, and make it on another machine.
package visit

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/internal/weburl"
)

const maxRedirects = 10

// The headers that are credentials, and those that describe a request's body.
var (
	credentialHeaders = []string{"authorization", "cookie", "proxy-authorization"}
	bodyHeaders       = []string{"content-length", "content-type", "transfer-encoding"}
)

// Sender makes one request. An error, or a reply that has one, ends the visit.
type Sender func(context.Context, *abi.HTTP) (abi.Reply, error)

type visit struct {
	send Sender
	// next is the request to make, and at its URL.
	next    abi.HTTP
	at      weburl.URL
	cookies cookies
}

// Do returns the last reply.
func Do(ctx context.Context, op *abi.HTTP, send Sender) (abi.Reply, error) {
	v := &visit{send: send, next: *op, cookies: newCookies()}
	v.next.Method = cmp.Or(op.Method, http.MethodGet)
	if err := v.aim(weburl.Split(op.URL)); err != nil {
		return abi.Reply{}, err
	}
	for hops := 0; ; hops++ {
		reply, err := v.ask(ctx)
		if err != nil || reply.HTTP == nil {
			return reply, err
		}
		response := reply.HTTP
		response.URL, response.Redirects, response.Cookies = v.next.URL, hops, v.cookies.all
		location := slices.IndexFunc(response.Headers, func(h abi.Header) bool { return h.Name == "location" })
		if reply.Error != nil || location < 0 || !follows(op.Redirects, v.next.Method, response.Status) {
			return reply, nil
		}
		if hops == maxRedirects {
			return abi.Reply{}, fmt.Errorf("the server redirected more than %d times", maxRedirects)
		}
		to := v.at.Resolve(weburl.Escape(request.HeaderBytes(response.Headers[location].Value)))
		if err := v.redirect(response.Status, to); err != nil {
			return abi.Reply{}, fmt.Errorf("a redirect cannot be followed: %w", err)
		}
	}
}

// aim points the next request at a URL, and moves the URL's credentials into the request.
func (v *visit) aim(at weburl.URL) error {
	if err := at.Check(); err != nil {
		return err
	}
	if name := at.Hostname(); utf8.RuneCountInString(name) != len(name) {
		ascii, err := idna.Lookup.ToASCII(name)
		if err != nil {
			return fmt.Errorf("the URL's host is not valid: %w", err)
		}
		at.Host = strings.Replace(weburl.Unescape(at.Host), name, ascii, 1)
	}
	if at.Login != "" && v.next.User == "" {
		v.next.User, v.next.Password = at.Credentials()
	}
	at.Login = ""
	v.at, v.next.URL = at, at.String()
	return nil
}

func follows(policy abi.Redirects, method string, status int) bool {
	if !slices.Contains([]int{301, 302, 303, 307, 308}, status) {
		return false
	}
	safe := method == http.MethodGet || method == http.MethodHead
	return policy == abi.RedirectAll || policy == abi.RedirectSafe && safe ||
		policy == abi.RedirectPost && (safe || method == http.MethodPost && status <= 303)
}

func (v *visit) redirect(status int, to weburl.URL) error {
	next := &v.next
	next.Headers = slices.DeleteFunc(slices.Clone(next.Headers), func(h abi.Header) bool { return h.Once })
	if status <= 303 {
		if next.Method != http.MethodHead && (status != 301 || next.Method == http.MethodPost) {
			next.Method = http.MethodGet
		}
		next.Data, next.Handle, next.From = nil, 0, ""
		next.Headers = request.WithoutHeaders(next.Headers, bodyHeaders...)
	}
	if !sameServer(v.at, to) {
		next.User, next.Password, next.Socket = "", "", ""
		next.Headers = request.WithoutHeaders(next.Headers, append([]string{"host"}, credentialHeaders...)...)
	}
	return v.aim(to)
}

// sameServer reports whether credentials for one URL may go to another: it has the same host and port, or is the
// usual upgrade to https.
func sameServer(from, to weburl.URL) bool {
	place := func(u weburl.URL) string { return u.Scheme + u.Port() }
	return strings.EqualFold(from.Hostname(), to.Hostname()) &&
		(place(from) == place(to) || place(from) == "http80" && place(to) == "https443")
}

// ask makes the next request, and repeats it with credentials if the server asks for them.
func (v *visit) ask(ctx context.Context) (abi.Reply, error) {
	next := &v.next
	if next.User != "" && next.Basic {
		return v.exchange(ctx, request.BasicAuthorization(next.User, next.Password))
	}
	reply, err := v.exchange(ctx, "")
	if err != nil || reply.Error != nil || next.User == "" || reply.HTTP.Status != http.StatusUnauthorized {
		return reply, err
	}
	if authorization := answerChallenge(reply.HTTP.Headers, next, v.at.Target()); authorization != "" {
		return v.exchange(ctx, authorization)
	}
	return reply, nil
}

func (v *visit) exchange(ctx context.Context, authorization string) (abi.Reply, error) {
	op := v.next
	op.User, op.Password, op.Netrc = "", "", op.Netrc && op.User == ""
	op.Headers = request.WithHeaders(v.cookies.header(v.at), op.Headers...)
	if authorization != "" {
		op.Headers = request.WithHeaders(op.Headers, abi.Header{Name: "Authorization", Value: authorization})
	}
	reply, err := v.send(ctx, &op)
	if err == nil && reply.Error == nil {
		v.cookies.keep(v.at, reply.HTTP.Headers)
	}
	return reply, err
}
