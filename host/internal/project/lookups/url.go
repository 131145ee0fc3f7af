package lookups

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

const maxRedirects = 10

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
	if len(c.list("ciphers")) > 0 {
		return nil, errors.New("ciphers is not supported")
	}
	transport, err := c.transport()
	if err != nil {
		return nil, err
	}
	defer transport.CloseIdleConnections()
	client := &http.Client{Transport: transport, CheckRedirect: c.redirectPolicy()}
	return c.eachText(func(address string) ([]any, error) {
		body, err := c.get(client, address)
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

func (c *call) transport() (*http.Transport, error) {
	timeout := time.Duration(option(c, "timeout", 10, "a number", value.Float) * float64(time.Second))
	socket := c.text("unix_socket", "")
	t := &http.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: !c.flag("validate_certs", true)},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if socket != "" {
				network, address = "unix", socket
			}
			conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return patientConn{conn, timeout}, nil
		},
	}
	if c.flag("use_proxy", true) && socket == "" {
		t.Proxy = http.ProxyFromEnvironment
	}
	t.RegisterProtocol("file", http.NewFileTransport(http.Dir("/")))
	if path := c.text("ca_path", ""); path != "" {
		certificates, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		t.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !t.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
		}
	}
	return t, nil
}

// patientConn fails once the server has been silent for too long, however long the whole transfer takes.
type patientConn struct {
	net.Conn
	silence time.Duration
}

func (c patientConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.silence)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c *call) redirectPolicy() func(*http.Request, []*http.Request) error {
	policy := c.choice("follow_redirects", "urllib2", "all", "safe", "yes", "True", "none", "no", "False")
	dropped := c.list("unredirected_headers")
	return func(next *http.Request, earlier []*http.Request) error {
		switch {
		case policy == "none" || policy == "no" || policy == "False":
			return http.ErrUseLastResponse
		case next.URL.Scheme == "file":
			return errors.New("the server redirects to a file on the controller")
		case len(earlier) > maxRedirects:
			return errors.New("the server keeps redirecting")
		}
		for _, name := range dropped {
			next.Header.Del(name)
		}
		return nil
	}
}

func (c *call) request(address string) (*http.Request, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", c.text("http_agent", "ansible-httpget"))
	if c.flag("force", false) {
		request.Header.Set("Cache-Control", "no-cache")
	}
	if name := c.text("username", ""); name != "" && c.flag("force_basic_auth", false) {
		request.SetBasicAuth(name, c.text("password", ""))
	} else if name == "" && request.URL.User == nil && c.flag("use_netrc", true) {
		if login, secret := c.netrc(request.URL.Hostname()); login != "" && secret != "" {
			request.SetBasicAuth(login, secret)
		}
	}
	for name, v := range c.mapping("headers").Named() {
		request.Header.Set(name, value.Str(v))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, c.err
}

func (c *call) get(client *http.Client, address string) (string, error) {
	request, err := c.request(address)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if name := c.text("username", ""); err == nil && response.StatusCode == http.StatusUnauthorized && name != "" {
		response.Body.Close()
		request.SetBasicAuth(name, c.text("password", ""))
		response, err = client.Do(request)
	}
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	body, err := bounded.ReadAll(response.Body)
	return string(body), err
}

// netrc returns what the user's .netrc has for a host, or else its default.
func (c *call) netrc(host string) (login, secret string) {
	path, _ := c.Config.Env("NETRC")
	data, _ := os.ReadFile(cmp.Or(path, c.Config.ExpandUser("~/.netrc"))) // most users have none
	var words []string
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	machines, current := map[string]map[string]string{}, map[string]string{}
	for i := 0; i < len(words); i++ {
		if key := words[i]; key == "default" {
			current = map[string]string{}
			machines[key] = current
		} else if i++; i < len(words) && key == "machine" {
			current = map[string]string{}
			machines[words[i]] = current
		} else if i < len(words) {
			current[key] = strings.Trim(words[i], `"`)
		}
	}
	if machines[host] == nil {
		host = "default"
	}
	return machines[host]["login"], machines[host]["password"]
}
