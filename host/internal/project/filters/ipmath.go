package filters

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/filters/ipnet"
)

func addressMathFilters() table {
	return table{
		"ipsubnet":            onAddress(ipSubnet, "query index", "", nil),
		"nthhost":             onAddress(nthHost, "query", ""),
		"next_nth_usable":     onAddress(func(a *args, ip address) (any, error) { return ip.usableAt(a.offset(1)), nil }, "offset"),
		"previous_nth_usable": onAddress(previousUsable, "offset"),
		"network_in_network":  onAddress(func(a *args, ip address) (any, error) { return holds(ip, a.values[1]), nil }, "test"),
		"network_in_usable":   onAddress(holdsUsable, "test"),
		"slaac":               onAddress(slaac, "query", ""),
		"ipmath":              define(ipMath, "amount"),
		"ip4_hex":             define(ipv4Hex, "delimiter", ""),
		"usable_range":        define(usableRange, ""),
		"cidr_merge":          define(mergeNetworks, "action", "merge"),
		"reduce_on_network":   define(reduceOnNetwork, "network"),
	}
}

// onAddress makes a filter that answers false unless its subject is an address.
func onAddress(do func(*args, address) (any, error), params string, defaults ...any) jinja.Func {
	return define(func(a *args) (any, error) {
		if ip, ok := parseAddress(a.text(0), 0); ok {
			return do(a, ip)
		}
		return false, nil
	}, params, defaults...)
}

// offset returns an argument that is an integer of any size, or spells one.
func (a *args) offset(i int) *big.Int {
	n, ok := parseBig(a.text(i))
	if a.expect(ok, i, "an integer"); !ok {
		return new(big.Int)
	}
	return n
}

func (a *args) network(v any) ipnet.Net {
	n, ok := ipnet.Parse(value.Str(v))
	if a.note(complete(v)); !ok {
		a.note(fmt.Errorf("%s is not an IP address or network", value.Repr(v)))
		return ipnet.Of(netip.IPv4Unspecified(), 32)
	}
	return n
}

// list returns the subject's items. A string is cut at commas.
func (a *args) list() []any {
	if text, ok := a.values[0].(string); ok {
		return value.ListOf(strings.Split(text, ",")).Items
	}
	return a.items(0)
}

func previousUsable(a *args, ip address) (any, error) {
	offset := a.offset(1)
	return ip.usableAt(offset.Neg(offset)), nil
}

func holds(outer address, v any) bool {
	inner, ok := parseAddress(v, 0)
	return ok && outer.Holds(inner.Net)
}

func holdsUsable(a *args, ip address) (any, error) {
	inner, ok := parseAddress(a.text(1), 0)
	return ok && ip.IsUsable(inner.First()) && ip.IsUsable(inner.Last()), nil
}

func nthHost(a *args, ip address) (any, error) {
	index, ok := parseBig(a.text(1))
	if !ok {
		return false, nil
	}
	nth, found := ip.Nth(index)
	if !found && index.Sign() < 0 {
		return nil, fmt.Errorf("%s has fewer than %d addresses", ip.text, index.Neg(index))
	}
	return either(found, ipnet.Text(nth), false), nil
}

// ipSubnet counts or picks a network's subnets, picks an address's supernet, or finds a subnet's place in a network.
func ipSubnet(a *args, ip address) (any, error) {
	query := a.optionalText(1)
	bits, err := strconv.ParseUint(query, 10, 16)
	switch {
	case query == "":
		return ip.Network().String(), nil
	case err != nil:
		return subnetPlace(ip, query)
	case int(bits) > ip.Addr().BitLen():
		return false, nil
	case ip.HostBits() == 0:
		return supernet(a, ip, int(bits))
	case a.given(2):
		return subnet(ip, int(bits), a.offset(2)), nil
	case int(bits) < ip.Bits():
		return nil, fmt.Errorf("%s is too small to have subnets with a prefix of %d", ip.text, bits)
	}
	return new(big.Int).Lsh(big.NewInt(1), uint(int(bits)-ip.Bits())).String(), nil
}

func subnet(ip address, bits int, index *big.Int) any {
	first := ipnet.Of(ip.First(), bits)
	if bits < ip.Bits() {
		return either(index.Sign() == 0, first.String(), false)
	}
	start, found := ip.Nth(index.Mul(index, first.Size()))
	return either(found, ipnet.Of(start, bits).String(), false)
}

func supernet(a *args, ip address, bits int) (any, error) {
	chosen := bits
	if a.given(2) {
		index, _ := value.Int(value.Shrink(a.offset(2)))
		if chosen += index; index < 0 {
			chosen = ip.Bits() + index
		}
	}
	if chosen < bits || chosen >= ip.Bits() {
		return nil, fmt.Errorf("%s has no such supernet", ip.text)
	}
	return ipnet.Of(ip.Addr(), chosen).Network().String(), nil
}

func subnetPlace(ip address, network string) (any, error) {
	outer, ok := parseAddress(network, 0)
	if !ok || !outer.Holds(ip.Net) {
		return nil, fmt.Errorf("%q is neither a prefix length nor a network that holds %s", network, ip.text)
	}
	place := new(big.Int).Sub(ipnet.Number(ip.First()), ipnet.Number(outer.First()))
	return place.Add(place.Quo(place, ip.Size()), big.NewInt(1)).String(), nil
}

func ipMath(a *args) (any, error) {
	moved := ipnet.Add(a.network(a.values[0]).Addr(), a.offset(1))
	if !moved.IsValid() {
		return nil, errors.New("the result lies outside the range of addresses")
	}
	return ipnet.Text(moved), nil
}

func ipv4Hex(a *args) (any, error) {
	ip, err := netip.ParseAddr(a.text(0))
	if err != nil || !ip.Is4() {
		return nil, fmt.Errorf("%q is not an IPv4 address", a.text(0))
	}
	return hexGroups(ip.AsSlice(), 1, a.text(1)), nil
}

func usableRange(a *args) (any, error) {
	n, addresses := a.network(a.values[0]), value.NewList()
	switch {
	case n != n.Network():
		return nil, fmt.Errorf("%s is a host's address; its network is %s", n, n.Network())
	case n.Size().Cmp(big.NewInt(maxSize)) > 0:
		return nil, value.ErrTooManyItems
	}
	for ip := n.First(); n.Contains(ip); ip = ip.Next() {
		addresses.Append(ip.String())
	}
	return value.MapOf("usable_ips", addresses, "number_of_ips", len(addresses.Items)), nil
}

func mergeNetworks(a *args) (any, error) {
	var nets []ipnet.Net
	for _, item := range a.list() {
		nets = append(nets, a.network(item))
	}
	if a.choice(1, "merge", "span") == "merge" {
		merged := value.NewList()
		for _, n := range ipnet.Merge(nets) {
			merged.Append(n.String())
		}
		return merged, nil
	}
	if len(nets) == 0 {
		return nil, nil
	}
	if span, ok := ipnet.Span(nets); ok {
		return span.String(), nil
	}
	return nil, errors.New("no network spans both IPv4 and IPv6 addresses")
}

func reduceOnNetwork(a *args) (any, error) {
	outer, ok := parseAddress(a.text(1), 0)
	return value.NewList(slices.DeleteFunc(slices.Clone(a.list()), func(item any) bool { return !ok || !holds(outer, item) })...), nil
}
