package ops

import (
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

// routeTo asks the kernel what "ip route get" would, so routing policies and preferred sources count.
func routeTo(address netip.Addr) (route abi.Route) {
	for _, attribute := range askRoute(address) {
		ip, isIP := netip.AddrFromSlice(attribute.Value)
		switch kind := attribute.Attr.Type; {
		case kind == unix.RTA_GATEWAY && isIP:
			route.Gateway = ip.String()
		case kind == unix.RTA_PREFSRC && isIP:
			route.Source = ip.String()
		case kind == unix.RTA_OIF && len(attribute.Value) == 4:
			if link, err := net.InterfaceByIndex(int(binary.NativeEndian.Uint32(attribute.Value))); err == nil {
				route.Interface = link.Name
			}
		}
	}
	return route
}

// askRoute returns the attributes of the route to an address, or none if there is no way there. See rtnetlink(7).
func askRoute(address netip.Addr) []syscall.NetlinkRouteAttr {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return nil
	}
	defer unix.Close(socket)
	if unix.Sendto(socket, routeRequest(address), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return nil
	}
	// The kernel has answered by the time that sending returns.
	answer := make([]byte, 4<<10)
	size, _, err := unix.Recvfrom(socket, answer, unix.MSG_DONTWAIT)
	if err != nil {
		return nil
	}
	messages, err := syscall.ParseNetlinkMessage(answer[:size])
	if err != nil || len(messages) == 0 || messages[0].Header.Type != unix.RTM_NEWROUTE {
		return nil
	}
	attributes, _ := syscall.ParseNetlinkRouteAttr(&messages[0]) // With an error there are none.
	return attributes
}

func routeRequest(address netip.Addr) []byte {
	family, destination, order := byte(unix.AF_INET6), address.AsSlice(), binary.NativeEndian
	if address.Is4() {
		family = unix.AF_INET
	}
	route := [unix.SizeofRtMsg]byte{family, byte(address.BitLen())}
	attribute := order.AppendUint16(order.AppendUint16(nil, uint16(unix.SizeofRtAttr+len(destination))), unix.RTA_DST)
	request := slices.Concat(make([]byte, unix.SizeofNlMsghdr), route[:], attribute, destination)
	order.PutUint32(request, uint32(len(request)))
	order.PutUint16(request[4:], unix.RTM_GETROUTE)
	order.PutUint16(request[6:], unix.NLM_F_REQUEST)
	return request
}
