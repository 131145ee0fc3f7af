// Package weburl takes URLs apart without rewriting them.
//
// net/url refuses a bare % in a path and most signs in a password, and encodes some paths anew, which turns %2F into a
// slash and so names another resource. Playbooks rely on a URL being sent as it is written.
package weburl

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// URL holds the parts of a URL, as they were written.
type URL struct {
	// Scheme is in lower case.
	Scheme string
	// Login is USER or USER:PASSWORD, and Host is HOST or HOST:PORT.
	Login, Host string
	Path        string
	// Query starts with its ? and Fragment with its #, so that an empty one differs from none.
	Query, Fragment string
}

// Split takes any text apart, be it a whole URL or a reference.
func Split(text string) (u URL) {
	text, u.Fragment = cutBefore(strings.TrimSpace(text), "#")
	text, u.Query = cutBefore(text, "?")
	if scheme, rest, found := strings.Cut(text, ":"); found && isScheme(scheme) {
		u.Scheme, text = strings.ToLower(scheme), rest
	}
	if rest, found := strings.CutPrefix(text, "//"); found {
		u.Host, text = cutBefore(rest, "/")
		if at := strings.LastIndexByte(u.Host, '@'); at >= 0 {
			u.Login, u.Host = u.Host[:at], u.Host[at+1:]
		}
	}
	u.Path = text
	return u
}

func cutBefore(text, separator string) (before, rest string) {
	before, _, _ = strings.Cut(text, separator)
	return before, text[len(before):]
}

func isScheme(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	text = strings.ToLower(text)
	return strings.IndexAny(text, letters) == 0 && strings.Trim(text, letters+"0123456789+-.") == ""
}

// Check fails unless a request can be sent to the URL. Its errors hold nothing of the URL, since a password with a
// slash in it passes for a port.
func (u URL) Check() error {
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return errors.New("the URL must start with http:// or https:// and a host")
	}
	if _, err := strconv.ParseUint(u.Port(), 10, 16); err != nil {
		return errors.New("the URL's port is not a number up to 65535; in a password, write / as %2F, ? as %3F and # as %23")
	}
	if strings.ContainsFunc(u.Hostname(), func(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f/\\@?#[]", r) }) {
		return errors.New("the URL's host has a character that no host name has")
	}
	return nil
}

func (u URL) hostAndPort() (host, port string) {
	if colon := strings.LastIndexByte(u.Host, ':'); colon > strings.LastIndexByte(u.Host, ']') {
		return u.Host[:colon], u.Host[colon+1:]
	}
	return u.Host, ""
}

// Hostname returns the host without its port, and without the brackets of an IPv6 address.
func (u URL) Hostname() string {
	host, _ := u.hostAndPort()
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	return Unescape(host)
}

// Port returns the port, or else the scheme's usual one.
func (u URL) Port() string {
	_, port := u.hostAndPort()
	switch u.Scheme {
	case "http":
		return cmp.Or(port, "80")
	case "https":
		return cmp.Or(port, "443")
	}
	return port
}

// Credentials returns the user and the password that the login stands for.
func (u URL) Credentials() (user, password string) {
	user, password, _ = strings.Cut(u.Login, ":")
	return Unescape(user), Unescape(password)
}

// Target returns the path and the query for a request's first line.
func (u URL) Target() string { return Escape(cmp.Or(u.Path, "/") + u.Query) }

// String returns the URL without its login.
func (u URL) String() string {
	text := u.Path + u.Query + u.Fragment
	if u.Host != "" || u.Scheme == "file" {
		text = "//" + u.Host + text
	}
	if u.Scheme != "" {
		text = u.Scheme + ":" + text
	}
	return text
}

// Resolve returns where a reference, such as a redirect's, leads from u.
func (u URL) Resolve(reference string) URL {
	to := Split(reference)
	to.Scheme = cmp.Or(to.Scheme, u.Scheme)
	if to.Host != "" || to.Scheme != u.Scheme {
		return to
	}
	to.Login, to.Host = u.Login, u.Host
	switch {
	case to.Path == "":
		to.Path, to.Query = u.Path, cmp.Or(to.Query, u.Query)
	case to.Path[0] == '/':
		to.Path = withoutDots(to.Path)
	default:
		folder := cmp.Or(u.Path[:strings.LastIndexByte(u.Path, '/')+1], "/")
		to.Path = withoutDots(folder + to.Path)
	}
	return to
}

// withoutDots resolves . and .. in an absolute path. Unlike path.Clean, it keeps doubled and final slashes.
func withoutDots(path string) string {
	var kept []string
	segments := strings.Split(path[1:], "/")
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

// Escape encodes only the bytes that a request's first line cannot hold: spaces, controls and those beyond ASCII.
func Escape(text string) string {
	var out []byte
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' {
			out = fmt.Appendf(out, "%%%02X", b)
		} else {
			out = append(out, b)
		}
	}
	return string(out)
}

// Unescape decodes each % that two hex digits follow, and leaves any other as it is.
func Unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				out = append(out, decoded...)
				i += 2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}
