package main

import (
	"encoding/hex"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/sdk/module"
)

// family is IPv4 or IPv6.
type family struct {
	// outside stands for the Internet. Only the route to it is looked up: nothing is sent.
	outside netip.Addr
	table   string
	parse   func(words []string) (route, bool)
}

var (
	ipv4 = family{netip.MustParseAddr("8.8.8.8"), "/proc/net/route", parseRoute4}
	ipv6 = family{netip.MustParseAddr("2404:6800:400a:800::1012"), "/proc/net/ipv6_route", parseRoute6}
)

type route struct {
	device          string
	to              netip.Prefix
	gateway, source netip.Addr
	metric          uint64
}

// defaultRoute describes the way out of the target, and the address that it uses there.
func defaultRoute(s *survey, f family, links []link) *module.Object {
	way, facts := findRoute(s, f), object()
	i := slices.IndexFunc(links, func(l link) bool { return l.Name == way.device })
	if i < 0 {
		return facts
	}
	l, prefixes := links[i], links[i].v6
	if f.outside.Is4() {
		prefixes = l.v4
	}
	if way.gateway.IsValid() && !way.gateway.IsUnspecified() {
		facts.Set("gateway", way.gateway.String())
	}
	facts.Set("interface", l.Name)
	if !way.source.IsValid() {
		way.source = likelySource(way, prefixes)
	}
	if way.source.IsValid() {
		facts.Set("address", way.source.String())
	}
	if j := slices.IndexFunc(prefixes, func(p netip.Prefix) bool { return p.Addr() == way.source }); j >= 0 {
		for key, v := range describeAddress(prefixes[j]).All() {
			facts.Set(key, v)
		}
		facts.Set("macaddress", l.MAC).Set("mtu", l.MTU).Set("type", l.kind)
		if f.outside.Is4() {
			facts.Set("alias", l.Name)
		}
	}
	return facts
}

// findRoute asks ip, which knows routing policies and preferred sources. Without it, the kernel's main table serves.
func findRoute(s *survey, f family) (best route) {
	table := s.text(f.table)
	if output, ok := s.output("ip", "route", "get", f.outside.String()); ok {
		words := strings.Fields(before(output, "\n"))
		after := func(key string) string {
			if i := slices.Index(words, key); i >= 0 && i+1 < len(words) {
				return words[i+1]
			}
			return ""
		}
		best.device = after("dev")
		best.gateway, _ = netip.ParseAddr(after("via")) // A route may have neither.
		best.source, _ = netip.ParseAddr(after("src"))
		return best
	}
	for words := range rows(table, 10) {
		r, ok := f.parse(words)
		if !ok || r.device == "lo" || !r.to.Contains(f.outside) {
			continue
		}
		if r.to.Bits() > best.to.Bits() || r.to.Bits() == best.to.Bits() && r.metric < best.metric {
			best = r
		}
	}
	return best
}

// likelySource picks the address on the gateway's network, or else the first that is not link-local.
func likelySource(way route, prefixes []netip.Prefix) netip.Addr {
	var fallback netip.Addr
	for _, prefix := range prefixes {
		switch {
		case prefix.Addr().IsLinkLocalUnicast():
		case prefix.Contains(way.gateway):
			return prefix.Addr()
		case !fallback.IsValid():
			fallback = prefix.Addr()
		}
	}
	return fallback
}

func parseRoute4(words []string) (route, bool) {
	mask, err := strconv.ParseUint(words[7], 16, 32)
	metric, _ := strconv.ParseUint(words[6], 10, 64)
	to := netip.PrefixFrom(hexAddress(words[1]), bits.OnesCount64(mask))
	return route{device: words[0], to: to, gateway: hexAddress(words[2]), metric: metric}, err == nil
}

func parseRoute6(words []string) (route, bool) {
	length, err := strconv.ParseUint(words[1], 16, 8)
	metric, _ := strconv.ParseUint(words[5], 16, 64)
	to := netip.PrefixFrom(hexAddress(words[0]), int(length))
	return route{device: words[9], to: to, gateway: hexAddress(words[4]), metric: metric}, err == nil
}

// hexAddress reads an address from a routing table, where IPv4's bytes are in little-endian order.
func hexAddress(text string) netip.Addr {
	raw, _ := hex.DecodeString(text)
	if len(raw) == 4 {
		slices.Reverse(raw)
	}
	address, _ := netip.AddrFromSlice(raw)
	return address
}
