package ops

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func TestRouteTo(t *testing.T) {
	if got, want := routeTo(netip.MustParseAddr("127.0.0.9")), (abi.Route{Interface: "lo", Source: "127.0.0.1"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestListedNames(t *testing.T) {
	const usual, listed = "passwd: files\nhosts:\tfiles mdns4 [NOTFOUND=return] dns\n", "127.0.1.1 web.example web\n"
	for _, c := range []struct{ nsswitch, hosts, want string }{
		{usual, "::1 localhost\n# 192.0.2.1 web\n127.0.1.1\tweb.example WEB # own\n", "web.example WEB"},
		{usual, "127.0.0.1 localhost\n127.0.0.1 web\n", "localhost"},
		{usual, "127.0.0.1 localhost\n", ""},
		{usual, "::1 six\n127.0.0.1 web\n", ""},
		{usual, "127.0.1.1 web web.example\n", ""},
		{usual, listed + "192.0.2.1 web\n", ""},
		{usual, "2001:db8::1 web\n", ""},
		{"hosts: dns files\n", listed, ""},
		{"hosts: files [SUCCESS=continue] dns\n", listed, ""},
		{"", listed, ""},
	} {
		if got := strings.Join(listedNames(c.nsswitch, c.hosts, "web"), " "); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}
