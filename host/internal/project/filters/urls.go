package filters

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

func urlFilters() table {
	return table{
		"urlencode": unary(urlEncode),
		"urldecode": onString(urlDecode),
		"urlsplit":  define(urlSplit, "query alias", "", nil),
	}
}

func urlTests() table {
	return table{
		"uri": urlTest(func(urlParts) bool { return true }),
		"url": urlTest(func(u urlParts) bool { return u.netloc != "" || u.scheme == "file" }),
		"urn": urlTest(func(u urlParts) bool { return u.scheme == "urn" }),
	}
}

func urlTest(fits func(urlParts) bool) jinja.Func {
	return define(func(a *args) (any, error) {
		text, isString := a.values[0].(string)
		u, err := splitURL(text)
		if !isString || err != nil || !fits(u) {
			return false, nil
		}
		if !a.given(1) {
			return true, nil
		}
		return value.Contains(a.values[1], u.scheme)
	}, "schemes", nil)
}

var pathEscaper = strings.NewReplacer("+", "%20", "%2F", "/")

func urlEncode(v any) (string, error) {
	if _, isSequence := sequence(v); !isSequence && !isMapping(v) {
		return pathEscaper.Replace(url.QueryEscape(textOrBytes(v))), nil
	}
	pairs, err := pairsOf(v)
	fields := make([]string, len(pairs))
	for i, pair := range pairs {
		fields[i] = url.QueryEscape(textOrBytes(pair[0])) + "=" + url.QueryEscape(textOrBytes(pair[1]))
	}
	return strings.Join(fields, "&"), cmp.Or(err, complete(v))
}

var percentEscapes = regexp.MustCompile(`(?:%[0-9A-Fa-f]{2})+`)

// urlDecode leaves a broken escape as it is.
func urlDecode(text string) string {
	return percentEscapes.ReplaceAllStringFunc(strings.ReplaceAll(text, "+", " "), func(escapes string) string {
		decoded, _ := url.PathUnescape(escapes)
		return string([]rune(decoded))
	})
}

// urlParts is a URL as Python splits it: nothing is decoded, and almost nothing is refused.
type urlParts struct{ scheme, netloc, path, query, fragment string }

var (
	urlPattern = regexp.MustCompile(`^[\x00- ]*(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$`)
	urlCleaner = strings.NewReplacer("\t", "", "\r", "", "\n", "")
)

func splitURL(text string) (urlParts, error) {
	p := urlPattern.FindStringSubmatch(urlCleaner.Replace(text))
	if strings.Contains(p[2], "[") != strings.Contains(p[2], "]") {
		return urlParts{}, errors.New("the URL's host has a square bracket without its partner")
	}
	return urlParts{strings.ToLower(p[1]), p[2], p[3], p[4], p[5]}, nil
}

func (u urlParts) account() (name, password any) {
	at := strings.LastIndexByte(u.netloc, '@')
	if at < 0 {
		return nil, nil
	}
	if name, password, ok := strings.Cut(u.netloc[:at], ":"); ok {
		return name, password
	}
	return u.netloc[:at], nil
}

func (u urlParts) address() (host, port any, err error) {
	name := u.netloc[strings.LastIndexByte(u.netloc, '@')+1:]
	var digits string
	if _, bracketed, ok := strings.Cut(name, "["); ok {
		name, digits, _ = strings.Cut(bracketed, "]")
		_, digits, _ = strings.Cut(digits, ":")
	} else {
		name, digits, _ = strings.Cut(name, ":")
	}
	if address, _, _ := strings.Cut(name, "%"); name != "" {
		host = strings.ToLower(address) + name[len(address):]
	}
	if digits == "" {
		return host, nil, nil
	}
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return nil, nil, errors.New("the URL's port is not a number from 0 to 65535")
	}
	return host, int(n), nil
}

func urlSplit(a *args) (any, error) {
	u, err := splitURL(a.str(0))
	if err != nil {
		return nil, err
	}
	host, port, err := u.address()
	name, password := u.account()
	parts := value.MapOf("fragment", u.fragment, "hostname", host, "netloc", u.netloc, "password", password,
		"path", u.path, "port", port, "query", u.query, "scheme", u.scheme, "username", name)
	if !a.truth(1) {
		return parts, err
	}
	return parts.Value(a.choice(1, "fragment", "hostname", "netloc", "password", "path", "port", "query", "scheme", "username")), err
}
