package ipnet

import (
	"net/netip"
	"slices"
	"strings"
)

// IANA's special-purpose ranges that the internet does not reach, and the exceptions inside them.
const (
	localRanges = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
		192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10`
	globalRanges = `192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28`
)

// Within reports whether address lies in one of the networks that ranges lists, with spaces between them.
func Within(address netip.Addr, ranges string) bool {
	return slices.ContainsFunc(strings.Fields(ranges), func(text string) bool {
		n, _ := Parse(text)
		return n.Contains(address)
	})
}

// IsPrivate reports whether the internet cannot reach address.
func IsPrivate(address netip.Addr) bool {
	return Within(address, localRanges) && !Within(address, globalRanges)
}

// IsMulticast reports whether address is one for groups.
func IsMulticast(address netip.Addr) bool { return Within(address, "224.0.0.0/4 ff00::/8") }

// IsLoopback reports whether address is one of a machine's own.
func IsLoopback(address netip.Addr) bool { return Within(address, "127.0.0.0/8 ::1") }

// IsPublic reports whether address can be that of a host on the internet, and does not look like a mask.
func IsPublic(address netip.Addr) bool {
	return !IsPrivate(address) && !IsMulticast(address) && maskBits(address) < 0
}
