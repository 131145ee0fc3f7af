package ops

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// proxyFor returns the proxy that the environment names for a URL, or nil. Unlike net/http, it makes no exception
// for loopback.
func proxyFor(target *url.URL, env environment) (*url.URL, error) {
	setting := func(name string) string {
		if value, set := env.get(name); set {
			return value
		}
		value, _ := env.get(strings.ToUpper(name))
		return value
	}
	name := target.Scheme + "_proxy"
	proxy := setting(name)
	if proxy == "" || bypasses(target, setting("no_proxy")) {
		return nil, nil
	}
	if !strings.Contains(proxy, "://") {
		proxy = "http://" + proxy
	}
	parsed, err := url.Parse(proxy)
	if err != nil { // Its text may hold a password.
		return nil, failure(abi.CodeFailed, "%s in the environment is not a URL", name)
	}
	return parsed, nil
}

// bypasses reports whether a list of domains, each with or without a port, covers a URL's host.
func bypasses(target *url.URL, list string) bool {
	for domain := range strings.SplitSeq(strings.ToLower(list), ",") {
		domain = strings.TrimLeft(strings.TrimSpace(domain), ".")
		for _, host := range []string{target.Hostname(), target.Host} {
			if domain != "" && strings.HasSuffix("."+strings.ToLower(host), "."+domain) {
				return true
			}
		}
	}
	return list == "*"
}

func (c *call) netrcPath() string {
	env := c.environment(nil)
	path, _ := env.get("NETRC")
	return c.abs(cmp.Or(path, c.expand("~/.netrc", env)))
}

// netrc returns what the acting user's .netrc has for a host.
func (c *call) netrc(host string) (user, password string, found bool) {
	text, err := os.ReadFile(c.netrcPath())
	if err != nil {
		return "", "", false
	}
	entries := parseNetrc(string(text))
	entry, found := entries[host]
	if !found {
		entry = entries[""]
	}
	return entry.user, entry.password, entry.user != "" && entry.password != ""
}

type netrcEntry struct{ user, password string }

// parseNetrc returns the entries by machine, with the default one under "".
func parseNetrc(text string) map[string]netrcEntry {
	var words []string
	inMacro := false
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if inMacro = inMacro && len(fields) > 0; inMacro || len(fields) == 0 || fields[0][0] == '#' {
			continue
		}
		if i := slices.Index(fields, "macdef"); i >= 0 {
			fields, inMacro = fields[:i], true
		}
		words = append(words, fields...)
	}
	entries := map[string]netrcEntry{}
	for machine := "\n"; len(words) > 0; words = words[1:] {
		if words[0] == "default" {
			machine = ""
		}
		if len(words) < 2 || !slices.Contains([]string{"machine", "login", "user", "password", "account"}, words[0]) {
			continue
		}
		key, value := words[0], words[1]
		if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
			value = value[1 : len(value)-1]
		}
		words = words[1:]
		switch entry := entries[machine]; key {
		case "machine":
			machine = value
		case "login", "user":
			entries[machine] = netrcEntry{value, entry.password}
		case "password":
			entries[machine] = netrcEntry{entry.user, value}
		}
	}
	return entries
}
