package filters

import (
	"net/netip"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/filters/ipnet"
)

// networkTests are those of ansible.utils, and have only their full names.
func networkTests() table {
	short := table{
		"ip":             addressTest(true, netip.Addr.IsValid),
		"ipv4":           addressTest(true, netip.Addr.Is4),
		"ipv6":           addressTest(true, netip.Addr.Is6),
		"ip_address":     addressTest(false, netip.Addr.IsValid),
		"ipv4_address":   addressTest(false, netip.Addr.Is4),
		"ipv6_address":   addressTest(false, netip.Addr.Is6),
		"loopback":       addressTest(false, ipnet.IsLoopback),
		"multicast":      addressTest(false, ipnet.IsMulticast),
		"in_network":     relation("network", func(ip, network any) (bool, error) { return inside(ip, network), nil }),
		"subnet_of":      relation("network_b", func(a, b any) (bool, error) { return inside(a, b), nil }),
		"supernet_of":    relation("network_b", func(a, b any) (bool, error) { return inside(b, a), nil }),
		"in_any_network": define(func(a *args) (any, error) { return a.networksAround() > 0, nil }, "networks"),
		"in_one_network": define(func(a *args) (any, error) { return a.networksAround() == 1, nil }, "networks"),
	}
	all := table{}
	for name, f := range short {
		all["ansible.utils."+name] = f
	}
	return all
}

// exactNetwork reads an address, or a network that is written with its own address.
func exactNetwork(v any) (ipnet.Net, bool) {
	n, ok := ipnet.Parse(value.Str(v))
	return n, ok && n == n.Network()
}

func addressTest(orNetwork bool, holds func(netip.Addr) bool) jinja.Func {
	return onText(func(text string) bool {
		if ip, err := netip.ParseAddr(text); err == nil {
			return holds(ip.WithZone(""))
		}
		n, ok := exactNetwork(text)
		return ok && orNetwork && holds(n.Addr())
	})
}

func inside(inner, outer any) bool {
	part, ok := exactNetwork(inner)
	whole, alsoOK := exactNetwork(outer)
	return ok && alsoOK && whole.Holds(part)
}

func (a *args) networksAround() (count int) {
	_, ok := sequence(a.values[1])
	a.expect(ok, 1, "a list")
	for _, network := range a.items(1) {
		if inside(a.values[0], network) {
			count++
		}
	}
	return count
}
