package visit

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/weburl"
)

// cookies are those that servers have set during one visit. Names and values stay as they were written, even where
// net/http would drop or quote them.
type cookies struct {
	jar *cookiejar.Jar
	// all is for the result, and so ignores which server may see which.
	all []abi.Header
}

func newCookies() cookies {
	jar, _ := cookiejar.New(nil) // It has no error to give.
	return cookies{jar: jar}
}

func jarKey(at weburl.URL) *url.URL { return &url.URL{Scheme: at.Scheme, Host: at.Host, Path: at.Path} }

func (c *cookies) keep(at weburl.URL, headers []abi.Header) {
	for _, header := range headers {
		if header.Name != "set-cookie" {
			continue
		}
		pair, attributes, _ := strings.Cut(header.Value, ";")
		name, value, _ := strings.Cut(pair, "=")
		cookie, err := http.ParseSetCookie("name=;" + attributes)
		if err != nil || strings.TrimSpace(name) == "" {
			continue
		}
		cookie.Name, cookie.Value = strings.TrimSpace(name), strings.TrimSpace(value)
		c.jar.SetCookies(jarKey(at), []*http.Cookie{cookie})
		c.all = slices.DeleteFunc(c.all, func(h abi.Header) bool { return h.Name == cookie.Name })
		expired := cookie.MaxAge < 0 || cookie.MaxAge == 0 && !cookie.Expires.IsZero() && cookie.Expires.Before(time.Now())
		if !expired {
			c.all = append(c.all, abi.Header{Name: cookie.Name, Value: cookie.Value})
		}
	}
}

// header returns the Cookie header for a URL, if there are any for it.
func (c *cookies) header(at weburl.URL) []abi.Header {
	var pairs []string
	for _, cookie := range c.jar.Cookies(jarKey(at)) {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	if len(pairs) == 0 {
		return nil
	}
	return []abi.Header{{Name: "Cookie", Value: strings.Join(pairs, "; ")}}
}
