package server

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/internal/weburl"
)

// Options are what the command line adds to the settings.
type Options struct {
	// Server is a name in the list, or a URL. It replaces the list.
	Server, Token string
	// Say is told of progress, and Secret of what must never be shown.
	Say    func(format string, args ...any)
	Secret func(string)
}

// List is the servers that are asked, in order. It is safe for concurrent use.
type List struct {
	Servers []*Server
	// named has all of server_list, and chosen says that Servers is not just the default.
	named  []*Server
	chosen bool
	plain  connection

	mu     sync.Mutex
	others map[string]*Server
}

// connection is how requests are made.
type connection struct {
	insecure bool
	timeout  time.Duration
	say      func(format string, args ...any)
	secret   func(string)
}

// NewList reads the settings. It makes no request.
func NewList(c *config.Config, o Options) (*List, error) {
	timeout := time.Duration(config.GalaxyServerTimeout.Get(c)) * time.Second
	l := &List{plain: connection{config.GalaxyIgnoreCerts.Get(c), timeout, o.Say, o.Secret}, others: map[string]*Server{}}
	for _, name := range config.GalaxyServerList.Get(c) {
		if name == "" {
			continue
		}
		s, err := l.configured(c, name)
		if err != nil {
			return nil, err
		}
		l.named = append(l.named, s)
	}
	l.chosen = o.Server != "" || l.named != nil || config.GalaxyServer.IsSet(c)
	if i := slices.IndexFunc(l.named, func(s *Server) bool { return s.name == o.Server }); i >= 0 {
		l.Servers = l.named[i : i+1]
		l.Servers[0].login.token = cmp.Or(l.Servers[0].login.token, o.Token)
	} else if o.Server == "" && l.named != nil {
		l.Servers = l.named
		if o.Token != "" {
			o.Say("--token goes to none of the servers of server_list; name one with --server.")
		}
	} else {
		s, err := l.newServer(cmp.Or(o.Server, config.GalaxyServer.Get(c)))
		if err != nil {
			return nil, err
		}
		if s.login.token = o.Token; o.Token == "" {
			if s.login.token, err = storedToken(config.GalaxyTokenPath.Get(c)); err != nil {
				return nil, err
			}
		}
		l.Servers = []*Server{s}
	}
	for _, s := range slices.Concat(l.Servers, l.named) {
		for _, secret := range []string{s.login.token, s.login.password, s.login.clientSecret} {
			o.Secret(secret)
		}
	}
	return l, nil
}

func (l *List) newServer(url string) (*Server, error) {
	u := weburl.Split(url)
	if err := u.Check(); err != nil {
		return nil, diag.Errorf(diag.Pos{}, "%q is not a Galaxy server: %w", requirements.WithoutSecrets(url), err).
			WithHint("give a URL, or a name in the setting server_list")
	}
	s := &Server{URL: strings.TrimRight(u.String(), "/") + "/", written: u.String(), connection: l.plain}
	s.login.user, s.login.password = u.Credentials()
	return s, nil
}

func (l *List) configured(c *config.Config, name string) (*Server, error) {
	option := func(key string) string {
		text, ok := c.Env("ANSIBLE_GALAXY_SERVER_" + strings.ToUpper(name+"_"+key))
		if !ok {
			text, _ = c.Ini("galaxy_server."+name, key)
		}
		return text
	}
	if option("url") == "" {
		return nil, diag.Errorf(diag.Pos{}, "the server %s of server_list has no url", name).WithHint("set url under [galaxy_server.%s]", name)
	}
	s, err := l.newServer(option("url"))
	if err != nil {
		return nil, err
	}
	s.name = name
	s.login = login{
		user: cmp.Or(option("username"), s.login.user), password: cmp.Or(option("password"), s.login.password), token: option("token"),
		authURL: option("auth_url"), clientID: cmp.Or(option("client_id"), "cloud-services"), clientSecret: option("client_secret"),
	}
	if text := option("validate_certs"); text != "" {
		validate, ok := value.Boolean(text)
		if !ok {
			return nil, fmt.Errorf("validate_certs of the server %s must be true or false, not %q", name, text)
		}
		s.insecure = !validate
	}
	if text := option("timeout"); text != "" {
		seconds, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("timeout of the server %s must be a whole number, not %q", name, text)
		}
		s.timeout = time.Duration(seconds) * time.Second
	}
	return s, nil
}

func storedToken(path string) (string, error) {
	parsed, err := requirements.ReadYAML(path, nil)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		// The reader's own message would quote the token.
		return "", diag.Errorf(diag.In(path), "the token file cannot be read").WithHint(`it holds one line, "token: ..."`)
	}
	m, _ := parsed.(*value.Map)
	return requirements.Text(m, "token"), nil
}

// For returns the server with a name or a URL. One that the settings do not have gets no token.
func (l *List) For(source string) (*Server, error) {
	url := strings.TrimRight(source, "/") + "/"
	for _, s := range slices.Concat(l.Servers, l.named) {
		if s.name == source || strings.TrimSuffix(s.URL, "api/") == strings.TrimSuffix(url, "api/") {
			return s, nil
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.others[url] == nil {
		s, err := l.newServer(source)
		if err != nil {
			return nil, err
		}
		l.others[url] = s
	}
	return l.others[url], nil
}

// ForLocked returns the servers to ask for what came from a URL once. Those that the user has chosen since come first,
// as they may be mirrors; the checksum says whether they have the same.
func (l *List) ForLocked(url string) ([]*Server, error) {
	s, err := l.For(url)
	if err != nil || !l.chosen || slices.Contains(l.Servers, s) {
		return []*Server{s}, err
	}
	return append(slices.Clone(l.Servers), s), nil
}

// Anonymous returns a server that only downloads, and has no credentials.
func (l *List) Anonymous() *Server { return &Server{connection: l.plain} }
