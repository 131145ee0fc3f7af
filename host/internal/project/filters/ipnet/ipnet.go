// Package ipnet does arithmetic on IP addresses and networks, and reads and writes them as Python's netaddr does.
package ipnet

import (
	"cmp"
	"math/big"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Net is an address together with the length of its network's prefix. The address need not be the network's own.
type Net struct{ netip.Prefix }

// Of returns an address with a prefix length.
func Of(address netip.Addr, bits int) Net { return Net{netip.PrefixFrom(address, bits)} }

// Parse reads an address, alone or with a prefix length, a netmask or a hostmask after a slash.
func Parse(text string) (Net, bool) {
	first, second, hasPrefix := strings.Cut(text, "/")
	address, err := netip.ParseAddr(first)
	if err != nil || address.Zone() != "" {
		return Net{}, false
	}
	bits := address.BitLen()
	if hasPrefix {
		if bits, err = strconv.Atoi(strings.TrimSpace(second)); err != nil {
			mask, _ := netip.ParseAddr(second)
			if bits = maskBits(mask); mask.BitLen() != address.BitLen() {
				return Net{}, false
			}
		}
	}
	n := Of(address, bits)
	return n, n.IsValid()
}

// maskBits returns the prefix length that a netmask or a hostmask stands for, or -1 if it is neither.
func maskBits(mask netip.Addr) int {
	ones := 0
	for _, b := range mask.AsSlice() {
		ones += bits.OnesCount8(b)
	}
	switch {
	case !mask.IsValid():
	case Of(mask, ones).Netmask() == mask:
		return ones
	case Of(mask, mask.BitLen()-ones).Hostmask() == mask:
		return mask.BitLen() - ones
	}
	return -1
}

// Number returns an address as an integer.
func Number(address netip.Addr) *big.Int { return new(big.Int).SetBytes(address.AsSlice()) }

// Address returns the address of 32 or 128 bits that n is. It is not valid if n does not fit.
func Address(n *big.Int, bitLen int) netip.Addr {
	if n.Sign() < 0 || n.BitLen() > bitLen {
		return netip.Addr{}
	}
	address, _ := netip.AddrFromSlice(n.FillBytes(make([]byte, bitLen/8)))
	return address
}

// Add returns the address that lies offset further on. It is not valid if there is none.
func Add(address netip.Addr, offset *big.Int) netip.Addr {
	n := Number(address)
	return Address(n.Add(n, offset), address.BitLen())
}

// Text writes an address. As in the C library, an IPv6 address of which only 17 to 32 bits are used ends in dots.
func Text(address netip.Addr) string {
	if n := Number(address); address.Is6() && n.BitLen() > 16 && n.BitLen() <= 32 {
		return "::" + Address(n, 32).String()
	}
	return address.String()
}

func (n Net) String() string { return Text(n.Addr()) + "/" + strconv.Itoa(n.Bits()) }

// HostBits returns how many bits follow the prefix.
func (n Net) HostBits() int { return n.Addr().BitLen() - n.Bits() }

// Size returns the number of addresses in the network.
func (n Net) Size() *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n.HostBits())) }

// Network returns n with the network's own address.
func (n Net) Network() Net { return Net{n.Masked()} }

// First returns the network's lowest address.
func (n Net) First() netip.Addr { return n.Masked().Addr() }

// Last returns the network's highest address.
func (n Net) Last() netip.Addr { return Add(n.First(), Number(n.Hostmask())) }

// Hostmask returns the address that has just the host bits set.
func (n Net) Hostmask() netip.Addr {
	size := n.Size()
	return Address(size.Sub(size, big.NewInt(1)), n.Addr().BitLen())
}

// Netmask returns the address that has just the prefix's bits set.
func (n Net) Netmask() netip.Addr { return Of(Of(n.Addr(), 0).Hostmask(), n.Bits()).First() }

// Usable returns the lowest and highest addresses that hosts may have. A network of two has none to spare.
func (n Net) Usable() (first, last netip.Addr) {
	if n.HostBits() <= 1 {
		return n.First(), n.Last()
	}
	return n.First().Next(), n.Last().Prev()
}

// IsUsable reports whether a host of the network may have this address.
func (n Net) IsUsable(address netip.Addr) bool {
	first, last := n.Usable()
	return first.Compare(address) <= 0 && address.Compare(last) <= 0
}

// Nth returns the network's address at an index, which counts from the end if it is negative.
func (n Net) Nth(index *big.Int) (netip.Addr, bool) {
	if index.Sign() < 0 {
		index = new(big.Int).Add(index, n.Size())
	}
	address := Add(n.First(), index)
	return address, n.Contains(address)
}

// Holds reports whether all of other's network lies in n's.
func (n Net) Holds(other Net) bool { return n.Bits() <= other.Bits() && n.Contains(other.Addr()) }

// Merge returns the fewest networks that cover exactly the same addresses, in order. One that touches no other
// stays as it was given.
func Merge(nets []Net) []Net {
	nets = slices.Clone(nets)
	slices.SortStableFunc(nets, func(a, b Net) int { return cmp.Or(a.First().Compare(b.First()), a.Bits()-b.Bits()) })
	var merged []Net
	for _, n := range nets {
		for len(merged) > 0 {
			previous := merged[len(merged)-1]
			if parent := Of(n.Addr(), n.Bits()-1); previous.Holds(n) {
				n = previous.Network()
			} else if previous.Bits() == n.Bits() && parent.Holds(previous) {
				n = parent.Network()
			} else {
				if previous.Last().Next() == n.First() {
					merged[len(merged)-1], n = previous.Network(), n.Network()
				}
				break
			}
			merged = merged[:len(merged)-1]
		}
		merged = append(merged, n)
	}
	return merged
}

// Span returns the smallest network that holds all of nets, which must be of one IP version.
func Span(nets []Net) (Net, bool) {
	span := nets[0]
	for _, n := range nets[1:] {
		for span.IsValid() && !span.Holds(n) {
			span = Of(span.Addr(), span.Bits()-1)
		}
		span = span.Network()
	}
	return span, span.IsValid()
}
