package main

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// tcpStates has the kernel's codes for the states that a task may count as active.
var tcpStates = map[string]string{
	"ESTABLISHED": "01", "SYN_SENT": "02", "SYN_RECV": "03", "FIN_WAIT1": "04", "FIN_WAIT2": "05", "TIME_WAIT": "06",
}

// drain says which connections count as active.
type drain struct {
	port            int
	local, excluded []netip.Addr
	states          []string
}

// drained returns the test for a port that has no active connections.
func (w *waiter) drained() (reached func() (bool, error), err error) {
	d := drain{port: w.port}
	if d.port == 0 {
		return nil, errors.New("state=drained needs a port")
	}
	for _, state := range w.ActiveStates {
		if tcpStates[state] == "" {
			return nil, fmt.Errorf("unknown active_connection_state (%s) defined", state)
		}
		d.states = append(d.states, tcpStates[state])
	}
	if d.local, err = addressesOf(w.call, w.Host); err != nil {
		return nil, err
	}
	if d.excluded, err = addressesOf(w.call, w.ExcludeHosts...); err != nil {
		return nil, err
	}
	return func() (bool, error) {
		b := w.call.Batch()
		four := b.Add(abi.Op{Read: &abi.Read{Path: "/proc/net/tcp"}})
		six := b.Try(abi.Op{Read: &abi.Read{Path: "/proc/net/tcp6"}})
		if err := b.Send(); err != nil {
			return false, err
		}
		return !d.active(string(four.Data)) && !d.active(string(six.Data)), nil
	}, nil
}

// active reports whether a table from /proc/net has such a connection.
func (d drain) active(table string) bool {
	anywhere := slices.ContainsFunc(d.local, netip.Addr.IsUnspecified)
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 || !slices.Contains(d.states, fields[3]) {
			continue
		}
		local, port := kernelAddress(fields[1])
		remote, _ := kernelAddress(fields[2])
		if port == d.port && (anywhere || slices.Contains(d.local, local)) && !slices.Contains(d.excluded, remote) {
			return true
		}
	}
	return false
}

// kernelAddress reads ADDRESS:PORT in hex, where the address is made of little-endian words.
func kernelAddress(text string) (netip.Addr, int) {
	digits, portDigits, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(digits) // Anything else gives an address that matches nothing.
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return address.Unmap(), int(port)
}

// addressesOf looks up names on the target.
func addressesOf(c *module.Call, hosts ...string) (addresses []netip.Addr, err error) {
	for _, host := range hosts {
		if address, err := netip.ParseAddr(host); err == nil {
			addresses = append(addresses, address.Unmap())
			continue
		}
		reply, err := c.Do(abi.Op{Connect: &abi.Connect{Host: host}})
		if err != nil {
			return nil, fmt.Errorf("%s has no address: %w", host, err)
		}
		for _, text := range reply.Paths {
			if address, err := netip.ParseAddr(text); err == nil {
				addresses = append(addresses, address.Unmap())
			}
		}
	}
	return addresses, nil
}
