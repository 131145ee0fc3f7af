package lookups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
	"github.com/playwarden/playwarden/internal/weburl"
)

// urlSettings maps the options that a variable, the environment or ansible.cfg may give to their names there.
var urlSettings = map[string]string{
	"ca_path": "ca_path", "ciphers": "ciphers", "follow_redirects": "follow_redirects", "force": "force",
	"force_basic_auth": "force_basic_auth", "http_agent": "agent", "timeout": "timeout", "unix_socket": "unix_socket",
	"unredirected_headers": "unredir_headers", "use_gssapi": "use_gssapi", "use_netrc": "use_netrc",
}

func urlLookup(c *call) ([]any, error) {
	if err := c.addURLSettings(); err != nil {
		return nil, err
	}
	if c.flag("use_gssapi", false) {
		return nil, errors.New("use_gssapi is not supported")
	}
	return c.eachText(func(address string) ([]any, error) {
		body, err := c.get(address)
		if c.flag("split_lines", true) {
			return splitLines(body), err
		}
		return []any{body}, err
	})
}

func (c *call) addURLSettings() error {
	c.options = c.options.Clone()
	for name, key := range urlSettings {
		if c.options.Value(name) != nil {
			continue
		}
		v, found, err := c.t.Var("ansible_lookup_url_" + key)
		if err != nil {
			return err
		}
		if !found {
			v, found = c.Config.Env("ANSIBLE_LOOKUP_URL_" + strings.ToUpper(key))
		}
		if !found {
			v, found = c.Config.Ini("url_lookup", key)
		}
		if found {
			c.options.Set(name, v)
		}
	}
	return nil
}

func (c *call) get(address string) (string, error) {
	at := weburl.Split(address)
	if at.Scheme == "file" && (at.Host == "" || at.Host == "localhost") {
		content, err := bounded.ReadFile(weburl.Unescape(at.Path))
		return string(content), err
	}
	op := c.request(at)
	if c.err != nil {
		return "", c.err
	}
	netrc, _ := c.Config.Env("NETRC")
	client := request.Client{Env: c.Config.Env, Netrc: cmp.Or(netrc, c.Config.ExpandUser("~/.netrc"))}
	reply, err := visit.Do(context.Background(), op, visit.FromHere(client, bounded.ReadAll))
	switch {
	case err != nil && at.Check() != nil: // What passes for its host may be a password.
		return "", err
	case err != nil:
		return "", fmt.Errorf("%s cannot be read: %w", at, err)
	case reply.HTTP.Status/100 != 2:
		return "", fmt.Errorf("%s answered %d %s", at, reply.HTTP.Status, reply.HTTP.Reason)
	}
	return string(reply.Data), nil
}

func (c *call) request(at weburl.URL) *abi.HTTP {
	op := &abi.HTTP{
		URL: at.String(), User: c.text("username", ""), Password: c.text("password", ""),
		Basic: c.flag("force_basic_auth", false), Netrc: c.flag("use_netrc", true), NoProxy: !c.flag("use_proxy", true),
		Insecure: !c.flag("validate_certs", true), CA: c.text("ca_path", ""), Ciphers: c.list("ciphers"),
		Socket: c.text("unix_socket", ""), TimeoutMS: int64(option(c, "timeout", 10, "a number", value.Float) * 1000),
		Decompress: true, Headers: []abi.Header{{Name: "User-Agent", Value: c.text("http_agent", "ansible-httpget")}},
	}
	if op.User == "" {
		op.User, op.Password = at.Credentials()
	}
	policy := c.choice("follow_redirects", "urllib2", "all", "safe", "yes", "True", "none", "no", "False")
	if policy != "none" && policy != "no" && policy != "False" {
		op.Redirects = abi.RedirectAll // The others differ only for other methods than GET.
	}
	if c.flag("force", false) {
		op.Headers = append(op.Headers, abi.Header{Name: "Cache-Control", Value: "no-cache"})
	}
	for name, v := range c.mapping("headers").Named() {
		op.Headers = request.WithHeaders(op.Headers, abi.Header{Name: name, Value: value.Str(v)})
	}
	unredirected := func(header string) bool {
		return slices.ContainsFunc(c.list("unredirected_headers"), func(name string) bool { return strings.EqualFold(name, header) })
	}
	if op.Basic && op.User != "" && unredirected("Authorization") { // As a header, a redirect can drop them.
		login := abi.Header{Name: "Authorization", Value: request.BasicAuthorization(op.User, op.Password)}
		op.Headers, op.User, op.Password, op.Netrc = request.WithHeaders(op.Headers, login), "", "", false
	}
	for i := range op.Headers {
		op.Headers[i].Once = unredirected(op.Headers[i].Name)
	}
	return op
}
