package sshdial

import (
	"context"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var hostsSources = regexp.MustCompile(`(?m)^\s*hosts:([^#\n]*)`)

// usesNameServiceModules reports whether the system looks names up in more than /etc/hosts and DNS.
func usesNameServiceModules() bool {
	text, _ := os.ReadFile("/etc/nsswitch.conf") // Without it, there are no modules.
	match := hostsSources.FindSubmatch(text)
	return match != nil && slices.ContainsFunc(strings.Fields(string(match[1])), func(word string) bool {
		return word != "files" && word != "dns" && !strings.ContainsAny(word, "[=]")
	})
}

// systemAddresses looks a name up as the C library does, or returns nil to leave that to Go. A binary without cgo
// passes over modules such as mDNS and libvirt's, and so would miss the host, or take another that DNS knows.
func systemAddresses(ctx context.Context, name string) (addresses []string) {
	if _, err := netip.ParseAddr(name); err == nil || !usesNameServiceModules() {
		return nil
	}
	out, _ := exec.CommandContext(ctx, "getent", "ahosts", name).Output() // Go's resolver says what is wrong.
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if len(fields) > 1 && fields[1] == "STREAM" {
			addresses = append(addresses, fields[0])
		}
	}
	return addresses
}

// dialHost connects to the first of the host's addresses that answers.
func (h *handshake) dialHost(ctx context.Context, dialer net.Dialer, network string) (conn net.Conn, err error) {
	addresses := slices.DeleteFunc(systemAddresses(ctx, h.host.Name), func(address string) bool {
		isV6 := strings.Contains(address, ":")
		return network == "tcp4" && isV6 || network == "tcp6" && !isV6
	})
	if len(addresses) == 0 {
		return dialer.DialContext(ctx, network, h.host.Address())
	}
	for i, address := range addresses {
		if i > 0 {
			h.clock.Reset(h.Timeout) // A dead address must not use up the time of the next.
		}
		dialer.Timeout = 0
		if i < len(addresses)-1 {
			dialer.Timeout = h.Timeout / 2 // It must end before the clock does.
		}
		conn, err = dialer.DialContext(ctx, network, net.JoinHostPort(address, strconv.Itoa(h.host.Port)))
		if err == nil || ctx.Err() != nil {
			break
		}
	}
	return conn, err
}
