package main

import (
	"net/netip"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// outside stands for the Internet, in IPv4 and in IPv6. Only the routes there are looked up: nothing is sent.
var outside = []string{"8.8.8.8", "2404:6800:400a:800::1012"}

// defaultRoute describes a way out of the target, and the address that it uses there.
func defaultRoute(way abi.Route, links []link) *module.Object {
	facts := object()
	i := slices.IndexFunc(links, func(l link) bool { return l.Name == way.Interface })
	if i < 0 {
		return facts
	}
	l := links[i]
	if way.Gateway != "" {
		facts.Set("gateway", way.Gateway)
	}
	facts.Set("interface", l.Name)
	source, err := netip.ParseAddr(way.Source)
	if err != nil {
		return facts
	}
	facts.Set("address", way.Source)
	prefixes := slices.Concat(l.v4, l.v6)
	if j := slices.IndexFunc(prefixes, func(p netip.Prefix) bool { return p.Addr() == source }); j >= 0 {
		for key, v := range describeAddress(prefixes[j]).All() {
			facts.Set(key, v)
		}
		facts.Set("macaddress", l.MAC).Set("mtu", l.MTU).Set("type", l.kind)
		if source.Is4() {
			facts.Set("alias", l.Name)
		}
	}
	return facts
}
