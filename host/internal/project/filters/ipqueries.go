package filters

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/filters/ipnet"
)

// ipQueries are the named questions of the ipaddr filter. Each returns a value, or an error.
var ipQueries = sync.OnceValue(func() map[string]func(address) any {
	all := map[string]func(address) any{"": address.canonical}
	for _, part := range []queryTable{formQueries(), rangeQueries(), scopeQueries()} {
		for names, query := range part {
			for name := range strings.FieldsSeq(names) {
				all[name] = query
			}
		}
	}
	return all
})

type queryTable map[string]func(address) any

// isNetworkID reports whether the address names its network and no host in it.
func (ip address) isNetworkID() bool { return ip.HostBits() > 1 && ip.Addr() == ip.First() }

func addressPair(first netip.Addr, separator string, second netip.Addr) string {
	return ipnet.Text(first) + separator + ipnet.Text(second)
}

// formQueries write the address, or a part of it, in another way.
func formQueries() queryTable {
	return queryTable{
		"address ip": func(ip address) any { return either(ip.isNetworkID() && ip.Addr().Is4(), nil, ipnet.Text(ip.Addr())) },
		"address/prefix gateway gw host/prefix hostnet router": func(ip address) any {
			return either(ip.IsUsable(ip.Addr()), ip.String(), false)
		},
		"host":      func(ip address) any { return either(ip.isNetworkID(), nil, ip.String()) },
		"ip/prefix": func(ip address) any { return either(ip.isNetworkID() || ip.HostBits() == 0, nil, ip.String()) },
		"ip_netmask": func(ip address) any {
			return either(ip.isNetworkID() || ip.HostBits() == 0, nil, addressPair(ip.Addr(), " ", ip.Netmask()))
		},
		"cidr":                  func(ip address) any { return ip.String() },
		"net":                   func(ip address) any { return either(ip.HostBits() > 0 && ip.Addr() == ip.First(), ip.String(), nil) },
		"network network_id":    func(ip address) any { return ipnet.Text(ip.First()) },
		"network/prefix subnet": func(ip address) any { return ip.Network().String() },
		"network_netmask":       func(ip address) any { return addressPair(ip.First(), " ", ip.Netmask()) },
		"network_wildcard":      func(ip address) any { return addressPair(ip.First(), " ", ip.Hostmask()) },
		"netmask":               func(ip address) any { return ipnet.Text(ip.Netmask()) },
		"hostmask wildcard":     func(ip address) any { return ipnet.Text(ip.Hostmask()) },
		"prefix":                func(ip address) any { return ip.Bits() },
		"version":               func(ip address) any { return ipVersion(ip.Net) },
		"bool":                  func(address) any { return true },
		"type": func(ip address) any {
			return either(ip.HostBits() > 0 && ip.Addr() == ip.First(), "network", "address")
		},
		"int": func(ip address) any {
			n := ipnet.Number(ip.Addr())
			return either(ip.isNetwork, fmt.Sprintf("%d/%d", n, ip.Bits()), value.Shrink(n))
		},
		"ipv4": asIPv4, "ipv6": asIPv6, "6to4": sixToFour, "revdns": reverseName, "wrap": wrapAddress,
	}
}

func rangeQueries() queryTable {
	ofNetwork := func(query func(ip address, first, last netip.Addr) any) func(address) any {
		return func(ip address) any {
			first, last := ip.Usable()
			return either(ip.isNetwork, either(ip.HostBits() > 0, query(ip, first, last), nil), notNetwork(ip))
		}
	}
	return queryTable{
		"broadcast": func(ip address) any { return either(ip.HostBits() > 1, ipnet.Text(ip.Last()), nil) },
		"size":      func(ip address) any { return value.Shrink(ip.Size()) },
		"size_usable": func(ip address) any {
			return either(ip.HostBits() > 1, value.Shrink(new(big.Int).Sub(ip.Size(), big.NewInt(2))), 2*ip.HostBits())
		},
		"first_usable":    ofNetwork(func(_ address, first, _ netip.Addr) any { return ipnet.Text(first) }),
		"last_usable":     ofNetwork(func(_ address, _, last netip.Addr) any { return ipnet.Text(last) }),
		"range_usable":    ofNetwork(func(_ address, first, last netip.Addr) any { return addressPair(first, "-", last) }),
		"next_usable":     ofNetwork(func(ip address, _, _ netip.Addr) any { return ip.usableAt(big.NewInt(1)) }),
		"previous_usable": ofNetwork(func(ip address, _, _ netip.Addr) any { return ip.usableAt(big.NewInt(-1)) }),
		"peer":            peer,
	}
}

func notNetwork(ip address) error { return fmt.Errorf("%s is an address without a network", ip.text) }

// usableAt returns the address that lies offset from this one, if a host of the network may have it.
func (ip address) usableAt(offset *big.Int) any {
	other := ipnet.Add(ip.Addr(), offset)
	return either(ip.HostBits() > 0 && ip.IsUsable(other), ipnet.Text(other), nil)
}

func peer(ip address) any {
	first, last := ip.Usable()
	if ip.HostBits() != 1 && ip.HostBits() != 2 || !ip.IsUsable(ip.Addr()) {
		return fmt.Errorf("%s is not one end of a point-to-point network", ip.text)
	}
	return either(ip.Addr() == first, ipnet.Text(last), ipnet.Text(first))
}

// scopeQueries pass on the addresses of one kind.
func scopeQueries() queryTable {
	only := func(holds func(netip.Addr) bool) func(address) any {
		return func(ip address) any { return either(holds(ip.Addr()), ip.text, nil) }
	}
	return queryTable{
		"private":     only(ipnet.IsPrivate),
		"public":      only(ipnet.IsPublic),
		"lo loopback": only(ipnet.IsLoopback),
		"link-local":  only(func(a netip.Addr) bool { return ipnet.Within(a, "169.254.0.0/16 fe80::/10") }),
		"multicast":   func(ip address) any { return either(ip.isMulticast(), ip.text, nil) },
		"unicast":     func(ip address) any { return either(ip.isMulticast(), nil, ip.text) },
	}
}

func (ip address) isMulticast() bool {
	return ipnet.IsMulticast(ip.First()) && ipnet.IsMulticast(ip.Last())
}

// ipv4Offset is how many bits come before an IPv4 address inside an IPv6 one.
const ipv4Offset = 96

func asIPv4(ip address) any {
	if ip.Addr().Is4() {
		return ip.text
	}
	inner := ipnet.Of(ipnet.Address(ipnet.Number(ip.Addr().Unmap()), 32), ip.Bits()-ipv4Offset)
	return either(inner.IsValid(), inner.String(), false)
}

func asIPv6(ip address) any {
	return either(ip.Addr().Is6(), ip.text, ipnet.Of(netip.AddrFrom16(ip.Addr().As16()), ip.Bits()+ipv4Offset).String())
}

func sixToFour(ip address) any {
	switch {
	case ip.HostBits() > 0 && ip.Addr() == ip.First():
		return false
	case ip.Addr().Is6():
		return either(ipnet.Within(ip.Addr(), "2002::/16"), ip.text, false)
	}
	b := ip.Addr().As4()
	return either(ipnet.IsPrivate(ip.Addr()) || ipnet.IsPublic(ip.Addr()), fmt.Sprintf("2002:%x:%x::1/48", b[:2], b[2:]), false)
}

func reverseName(ip address) any {
	labels, zone := strings.Split(ip.Addr().String(), "."), ".in-addr.arpa."
	if ip.Addr().Is6() {
		labels, zone = strings.Split(hex.EncodeToString(ip.Addr().AsSlice()), ""), ".ip6.arpa."
	}
	slices.Reverse(labels)
	return strings.Join(labels, ".") + zone
}

func wrapAddress(ip address) any {
	if ip.Addr().Is4() {
		return ip.text
	}
	wrapped := "[" + ipnet.Text(ip.Addr()) + "]"
	return either(ip.isNetwork, wrapped+"/"+strconv.Itoa(ip.Bits()), wrapped)
}
