package modcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
)

const maxRedirects = 10

// The headers that are credentials, and those that describe a request's body.
var (
	credentialHeaders = []string{"authorization", "cookie", "proxy-authorization"}
	bodyHeaders       = []string{"content-length", "content-type", "transfer-encoding"}
)

// visit is one HTTP operation, across its redirects. The target makes one request at a time, so that each is checked.
type visit struct {
	*session
	// next is the request to make, and at its URL.
	next    abi.HTTP
	at      *url.URL
	jar     *cookiejar.Jar
	cookies []abi.Header
}

func (s *session) http(ctx context.Context, op *abi.HTTP) (abi.Reply, error) {
	v := &visit{session: s, next: *op}
	v.jar, _ = cookiejar.New(nil) // It has no error to give.
	first, err := parseURL(nil, op.URL)
	if err != nil {
		return abi.Reply{}, err
	}
	v.aim(first)
	for hops := 0; ; hops++ {
		reply, err := v.ask(ctx)
		if err != nil || reply.HTTP == nil {
			return reply, err
		}
		response := reply.HTTP
		response.URL, response.Redirects, response.Cookies = v.next.URL, hops, v.cookies
		location := response.Header("location")
		if reply.Error != nil || location == "" || !follows(op.Redirects, v.next.Method, response.Status) {
			return reply, nil
		}
		if hops == maxRedirects {
			return abi.Reply{}, fmt.Errorf("the server redirected more than %d times", maxRedirects)
		}
		to, err := parseURL(v.at, location)
		if err != nil {
			return abi.Reply{}, fmt.Errorf("a redirect cannot be followed: %w", err)
		}
		v.redirect(response.Status, to)
	}
}

// parseURL keeps the text out of its errors, since that may hold a password.
func parseURL(base *url.URL, text string) (*url.URL, error) {
	parsed, err := url.Parse(strings.ReplaceAll(strings.TrimSpace(text), " ", "%20"))
	if err != nil {
		return nil, fmt.Errorf("the URL is not valid: %w", errors.Unwrap(err))
	}
	if base != nil {
		parsed = base.ResolveReference(parsed)
	}
	if parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		return nil, errors.New("the URL must start with http:// or https:// and a host")
	}
	return parsed, nil
}

// aim points the next request at a URL, and moves the URL's credentials into the request.
func (v *visit) aim(at *url.URL) {
	if at.User != nil && v.next.User == "" {
		v.next.User = at.User.Username()
		v.next.Password, _ = at.User.Password()
	}
	at.User = nil
	v.at, v.next.URL, v.next.Method = at, at.String(), cmp.Or(v.next.Method, http.MethodGet)
}

func follows(policy abi.Redirects, method string, status int) bool {
	if !slices.Contains([]int{301, 302, 303, 307, 308}, status) {
		return false
	}
	safe := method == http.MethodGet || method == http.MethodHead
	return policy == abi.RedirectAll || policy == abi.RedirectSafe && safe ||
		policy == abi.RedirectPost && (safe || method == http.MethodPost && status <= 303)
}

func (v *visit) redirect(status int, to *url.URL) {
	next := &v.next
	var dropped []string
	if status <= 303 {
		if next.Method != http.MethodHead && (status != 301 || next.Method == http.MethodPost) {
			next.Method = http.MethodGet
		}
		next.Data, next.Handle, next.From = nil, 0, ""
		dropped = append(dropped, bodyHeaders...)
	}
	if !sameServer(v.at, to) {
		next.User, next.Password, next.Socket = "", "", ""
		dropped = append(append(dropped, credentialHeaders...), "host")
	}
	next.Headers = slices.DeleteFunc(slices.Clone(next.Headers), func(h abi.Header) bool {
		return h.Once || slices.Contains(dropped, strings.ToLower(h.Name))
	})
	v.aim(to)
}

// sameServer reports whether credentials for one URL may go to another: it has the same host and port, or is the
// usual upgrade to https.
func sameServer(from, to *url.URL) bool {
	place := func(u *url.URL) string {
		return u.Scheme + cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return strings.EqualFold(from.Hostname(), to.Hostname()) &&
		(place(from) == place(to) || place(from) == "http80" && place(to) == "https443")
}

// ask makes the next request, and repeats it with credentials if the server asks for them.
func (v *visit) ask(ctx context.Context) (abi.Reply, error) {
	next := &v.next
	if next.User != "" && next.Basic {
		return v.exchange(ctx, basicAuthorization(next.User, next.Password))
	}
	reply, err := v.exchange(ctx, "")
	if err != nil || reply.Error != nil || next.User == "" || reply.HTTP.Status != http.StatusUnauthorized {
		return reply, err
	}
	if authorization := answerChallenge(reply.HTTP.Headers, next, v.at.RequestURI()); authorization != "" {
		return v.exchange(ctx, authorization)
	}
	return reply, nil
}

func (v *visit) exchange(ctx context.Context, authorization string) (abi.Reply, error) {
	request := v.next
	request.User, request.Password, request.Netrc = "", "", request.Netrc && request.User == ""
	request.Headers = withHeader(request.Headers, "Authorization", authorization)
	var pairs []string
	for _, cookie := range v.jar.Cookies(v.at) {
		pairs = append(pairs, cookie.String())
	}
	request.Headers = withHeader(request.Headers, "Cookie", strings.Join(pairs, "; "))
	op := abi.Op{HTTP: &request}
	if _, err := v.admit(&op); err != nil {
		return abi.Reply{}, err
	}
	replies, err := v.do(ctx, []abi.Op{op})
	if err != nil {
		return abi.Reply{}, err
	}
	if replies[0].Error != nil {
		return replies[0], nil
	}
	if request.Beside != "" && replies[0].Path != "" {
		v.downloads = append(v.downloads, replies[0].Path)
	}
	v.keepCookies(replies[0].HTTP.Headers)
	return replies[0], nil
}

// withHeader adds a header, unless its value is empty or the module has set it.
func withHeader(headers []abi.Header, name, value string) []abi.Header {
	if value == "" || slices.ContainsFunc(headers, func(h abi.Header) bool { return strings.EqualFold(h.Name, name) }) {
		return headers
	}
	return append(slices.Clip(headers), abi.Header{Name: name, Value: value})
}

func (v *visit) keepCookies(headers []abi.Header) {
	for _, header := range headers {
		if header.Name != "set-cookie" {
			continue
		}
		if cookie, err := http.ParseSetCookie(header.Value); err == nil {
			v.jar.SetCookies(v.at, []*http.Cookie{cookie})
			if cookie.MaxAge < 0 || cookie.MaxAge == 0 && !cookie.Expires.IsZero() && cookie.Expires.Before(time.Now()) {
				v.cookies = slices.DeleteFunc(v.cookies, func(h abi.Header) bool { return h.Name == cookie.Name })
				continue
			}
		}
		// The result has the value as it was written, even if it is one that net/http would not send back.
		pair, _, _ := strings.Cut(header.Value, ";")
		name, value, _ := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		v.cookies = slices.DeleteFunc(v.cookies, func(h abi.Header) bool { return h.Name == name })
		v.cookies = append(v.cookies, abi.Header{Name: name, Value: strings.TrimSpace(value)})
	}
}

// noteGone forgets a download that the module has moved or removed by itself.
func (s *session) noteGone(op abi.Op) {
	s.downloads = slices.DeleteFunc(s.downloads, func(path string) bool {
		return op.Remove != nil && op.Remove.Path == path || op.Rename != nil && op.Rename.From == path
	})
}

// removeDownloads removes those that the module left, even if its call was cut short.
func (s *session) removeDownloads(ctx context.Context) {
	const patience = 5 * time.Second
	if len(s.downloads) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	var removals []abi.Op
	for _, path := range s.downloads {
		removals = append(removals, abi.Op{Try: true, Remove: &abi.Remove{Path: path}})
	}
	if _, err := s.mustDo(ctx, removals...); err != nil {
		s.runner.opts.Log.Warn("a download was left on the target", "host", s.Host, "error", err)
	}
}
