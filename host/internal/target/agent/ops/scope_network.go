package ops

import (
	"cmp"
	"net"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/weburl"
)

// request checks one request. The engine follows redirects, so each comes here by itself.
func (f fence) request(op *abi.HTTP) error {
	to := weburl.Split(op.URL)
	if err := to.Check(); err != nil {
		return err
	}
	port, _ := strconv.Atoi(to.Port()) // Check has seen to it.
	if op.Socket != "" && len(f.Network) > 0 {
		return outside("network", "tried to call the socket %q, and may reach only %s", op.Socket, strings.Join(f.Network, ", "))
	}
	if op.Netrc {
		op.Netrc = f.reads(f.netrcPath(), true) == nil
	}
	return f.dials(to.Hostname(), port)
}

func (c *batchRun) netrcPath() string {
	env := c.environment(nil)
	path, _ := env.get("NETRC")
	return c.abs(cmp.Or(path, c.expand("~/.netrc", env)))
}

// dials goes by the host's name as it is written, and not by the address that the name has. Port 0 only looks it up.
func (f fence) dials(host string, port int) error {
	if len(f.Network) == 0 {
		return nil
	}
	plain := func(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }
	isAddress := net.ParseIP(host) != nil || strings.ContainsAny(host, ":%")
	for _, granted := range f.Network {
		name, onlyPort, err := net.SplitHostPort(granted)
		if err != nil {
			name = granted
		}
		domain, wild := strings.CutPrefix(plain(name), "*")
		named := plain(host) == plain(name) || wild && !isAddress && strings.HasSuffix(plain(host), domain)
		if named && (onlyPort == "" || port == 0 || onlyPort == strconv.Itoa(port)) {
			return nil
		}
	}
	needed := host
	if port != 0 {
		needed = net.JoinHostPort(host, strconv.Itoa(port))
	}
	return outside("network:"+needed, "tried to reach %q, and may reach only %s", net.JoinHostPort(host, strconv.Itoa(port)), strings.Join(f.Network, ", "))
}
