package main

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

const (
	netFolder = "/sys/class/net/"
	// flagPromiscuous is IFF_PROMISC.
	flagPromiscuous = 0x100
)

var (
	linkTypes = map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback", "65534": "tunnel"}
	// factSpelling makes an interface's name fit in a variable's.
	factSpelling = strings.NewReplacer("-", "_", ":", "_")
)

// link is a network interface with its addresses.
type link struct {
	abi.Interface
	kind   string
	v4, v6 []netip.Prefix
}

func network(s *survey, f *findings) {
	var (
		links          []link
		names          []string
		all4, all6     []string
		local4, local6 []string
	)
	system := s.system(abi.System{Network: true, Routes: outside})
	for _, info := range system.Interfaces {
		l := newLink(s, info)
		links, names = append(links, l), append(names, l.Name)
		f.set(factSpelling.Replace(l.Name), l.facts(s))
		all4, all6 = appendOutward(all4, l.v4), appendOutward(all6, l.v6)
		local4, local6 = l.appendLocal(local4, l.v4), l.appendLocal(local6, l.v6)
	}
	f.set("interfaces", names)
	var routes [2]abi.Route
	copy(routes[:], system.Routes)
	f.set("default_ipv4", defaultRoute(routes[0], links))
	f.set("default_ipv6", defaultRoute(routes[1], links))
	f.set("all_ipv4_addresses", all4)
	f.set("all_ipv6_addresses", all6)
	f.set("locally_reachable_ips", object("ipv4", local4, "ipv6", local6))
	s.which("ethtool") // Asked for in the first round, before the interfaces are known.
	interfacesWith(s, "bridge")
	interfacesWith(s, "bonding")
	interfacesWith(s, "bonding_slave")
}

// interfacesWith returns the folders of that name that interfaces have.
func interfacesWith(s *survey, folder string) []string { return s.glob(netFolder + "*/" + folder) }

func newLink(s *survey, info abi.Interface) link {
	l := link{Interface: info, kind: cmp.Or(linkTypes[s.text(netFolder+info.Name+"/type")], "unknown")}
	if l.has(s, "bridge") {
		l.kind = "bridge"
	} else if l.has(s, "bonding") {
		l.kind = "bonding"
	}
	for _, address := range info.Addresses {
		if prefix, err := netip.ParsePrefix(address); err == nil && prefix.Addr().Is4() {
			l.v4 = append(l.v4, prefix)
		} else if err == nil {
			l.v6 = append(l.v6, prefix)
		}
	}
	return l
}

func (l link) has(s *survey, folder string) bool {
	return slices.Contains(interfacesWith(s, folder), netFolder+l.Name+"/"+folder)
}

func (l link) facts(s *survey) *module.Object {
	folder := netFolder + l.Name + "/"
	facts := object("device", l.Name)
	if l.MAC != "" {
		facts.Set("macaddress", l.MAC)
	}
	facts.Set("mtu", l.MTU).Set("active", s.text(folder+"operstate") != "down" && l.Up)
	if driver := s.realName(folder + "device/driver/module"); driver != "" {
		facts.Set("module", driver)
	}
	facts.Set("type", l.kind)
	l.addMembers(s, facts)
	if device := s.realName(folder + "device"); device != "" {
		facts.Set("pciid", device)
	}
	if speed := s.text(folder + "speed"); speed != "" {
		facts.Set("speed", number(speed))
	}
	flags, _ := strconv.ParseUint(s.text(folder+"flags"), 0, 64)
	facts.Set("promisc", flags&flagPromiscuous != 0)
	if len(l.v4) > 0 {
		facts.Set("ipv4", describeAddress(l.v4[0]))
	}
	if len(l.v4) > 1 {
		facts.Set("ipv4_secondaries", describeAddresses(l.v4[1:]))
	}
	if len(l.v6) > 0 {
		facts.Set("ipv6", describeAddresses(l.v6))
	}
	addEthtoolFacts(s, l.Name, facts)
	return facts
}

// addMembers adds the facts of a bridge, a bond or a bond's member.
func (l link) addMembers(s *survey, facts *module.Object) {
	folder := netFolder + l.Name + "/"
	switch l.kind {
	case "bridge":
		var ports []string
		for _, port := range s.glob(folder + "brif/*") {
			ports = append(ports, path.Base(port))
		}
		facts.Set("interfaces", ports).Set("id", s.text(folder+"bridge/bridge_id")).Set("stp", s.text(folder+"bridge/stp_state") == "1")
	case "bonding":
		facts.Set("slaves", strings.Fields(s.text(folder+"bonding/slaves")))
		for _, name := range []string{"mode", "miimon", "lacp_rate"} {
			facts.Set(name, before(s.text(folder+"bonding/"+name), " "))
		}
		primary, allActive := s.text(folder+"bonding/primary"), s.text(folder+"bonding/all_slaves_active") == "1"
		if primary != "" {
			facts.Set("primary", primary).Set("all_slaves_active", allActive)
		}
	}
	if l.has(s, "bonding_slave") {
		facts.Set("perm_macaddress", s.text(folder+"bonding_slave/perm_hwaddr"))
	}
}

// appendOutward appends the addresses that are not the loopback's.
func appendOutward(list []string, prefixes []netip.Prefix) []string {
	for _, prefix := range prefixes {
		if !prefix.Addr().IsLoopback() {
			list = append(list, prefix.Addr().String())
		}
	}
	return list
}

// appendLocal appends what the target delivers to itself: each address, and on a loopback its whole IPv4 network.
func (l link) appendLocal(list []string, prefixes []netip.Prefix) []string {
	for _, prefix := range prefixes {
		if l.kind == "loopback" && prefix.Addr().Is4() && !prefix.IsSingleIP() {
			list = append(list, prefix.Masked().String())
		}
		list = append(list, prefix.Addr().String())
	}
	return list
}

func describeAddresses(prefixes []netip.Prefix) []*module.Object {
	all := make([]*module.Object, len(prefixes))
	for i, prefix := range prefixes {
		all[i] = describeAddress(prefix)
	}
	return all
}

func describeAddress(prefix netip.Prefix) *module.Object {
	address, bits := prefix.Addr(), strconv.Itoa(prefix.Bits())
	if address.Is6() {
		scope := "global"
		if address.IsLoopback() {
			scope = "host"
		} else if address.IsLinkLocalUnicast() {
			scope = "link"
		}
		return object("address", address.String(), "prefix", bits, "scope", scope)
	}
	const narrowestWithBroadcast = 30
	hosts, broadcast := ^uint32(0)>>prefix.Bits(), ""
	if !address.IsLoopback() && prefix.Bits() <= narrowestWithBroadcast {
		broadcast = dotted(binary.BigEndian.Uint32(address.AsSlice()) | hosts)
	}
	return object("address", address.String(), "broadcast", broadcast, "netmask", dotted(^hosts),
		"network", prefix.Masked().Addr().String(), "prefix", bits)
}

func dotted(n uint32) string {
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, n))).String()
}

func resolver(s *survey, f *findings) {
	dns, options := object(), object()
	lists := map[string][]string{}
	for words := range rows(s.text("/etc/resolv.conf"), 2) {
		switch key := words[0]; key {
		case "nameserver", "sortlist":
			key = strings.Replace(key, "server", "servers", 1)
			lists[key] = append(lists[key], words[1:]...)
			dns.Set(key, lists[key])
		case "domain":
			dns.Set(key, words[1])
		case "search":
			dns.Set(key, words[1:])
		case "options":
			for _, option := range words[1:] {
				if name, v, hasValue := strings.Cut(option, ":"); hasValue {
					options.Set(name, v)
				} else {
					options.Set(name, true)
				}
			}
			dns.Set(key, options)
		}
	}
	f.set("dns", dns)
}
