package ops

import (
	"net/netip"
	"slices"
	"strings"
)

// listedNames returns the names of a host's address, given the texts of nsswitch.conf and /etc/hosts, if those leave
// no doubt about what the C library would say: it reads that file first, and finds one IPv4 address there. That is
// how most machines know their own name. Otherwise it returns nil.
func listedNames(nsswitch, hosts, host string) []string {
	if !readsFilesFirst(nsswitch) {
		return nil
	}
	lines := wordsOfLines(hosts)
	var address string
	for _, words := range lines {
		if !slices.ContainsFunc(words[1:], func(name string) bool { return strings.EqualFold(name, host) }) {
			continue
		}
		if address != "" && address != words[0] {
			return nil
		}
		address = words[0]
	}
	if ip, _ := netip.ParseAddr(address); !ip.Is4() {
		return nil
	}
	for _, words := range lines {
		if words[0] == address {
			// glibc gives an address's aliases too, and musl does not. That matters if only an alias has a domain.
			if !strings.Contains(words[1], ".") && strings.Contains(strings.Join(words[2:], ""), ".") {
				return nil
			}
			return words[1:]
		}
		// glibc also finds an IPv4 address under its IPv6 form, and 127.0.0.1 under ::1.
		ip, err := netip.ParseAddr(words[0])
		if err != nil || ip.Is4In6() || ip.Is6() && ip.IsLoopback() && address == "127.0.0.1" {
			break
		}
	}
	return nil
}

func readsFilesFirst(nsswitch string) bool {
	found := false
	for _, words := range wordsOfLines(nsswitch) {
		if !strings.HasPrefix(words[0], "hosts") {
			continue
		}
		hasAction := len(words) > 2 && words[2][0] == '['
		if words[0] != "hosts:" || words[1] != "files" || hasAction {
			return false
		}
		found = true
	}
	return found
}

// wordsOfLines splits each line that has at least two words before any comment.
func wordsOfLines(text string) (lines [][]string) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) >= 2 {
			lines = append(lines, words)
		}
	}
	return lines
}
