package filters

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/filters/ipnet"
)

func macFilters() table {
	return table{"hwaddr macaddr": define(hardwareAddress, "query alias", "", nil)}
}

const macSize = 6

// macLayouts say how each query writes an address: the bytes in a group, what lies between groups, and the case.
var macLayouts = map[string]struct {
	group     int
	separator string
	upper     bool
}{
	"bare": {macSize, "", true}, "eui48": {1, "-", true}, "win": {1, "-", true}, "linux": {1, ":", false}, "unix": {1, ":", false},
	"cisco": {2, ".", false}, "pgsql": {3, ":", false}, "postgresql": {3, ":", false}, "psql": {3, ":", false},
}

// parseMAC reads an address of six or eight bytes in one of the usual layouts, or as a decimal number.
func parseMAC(text string) ([]byte, bool) {
	groups := strings.Split(strings.NewReplacer("-", ":", ".", ":").Replace(text), ":")
	width := map[int]int{1: 12, 2: 6, 3: 4, 4: 4, 6: 2, 8: 2}[len(groups)]
	if len(text) == 16 && len(groups) == 1 {
		width = 16
	}
	var digits string
	for _, group := range groups {
		tooShort := len(groups) <= 2 && len(group) < width-1 || group == ""
		if len(group) > width || tooShort || width == 2 && strings.Contains(text, ".") {
			n, err := strconv.ParseUint(text, 10, 8*macSize)
			return binary.BigEndian.AppendUint64(nil, n)[8-macSize:], err == nil
		}
		digits += strings.Repeat("0", width-len(group)) + group
	}
	data, err := hex.DecodeString(digits)
	return data, err == nil
}

func hexGroups(data []byte, size int, separator string) string {
	var groups []string
	for group := range slices.Chunk(data, size) {
		groups = append(groups, hex.EncodeToString(group))
	}
	return strings.Join(groups, separator)
}

func hardwareAddress(a *args) (any, error) {
	text, query := a.text(0), a.optionalText(1)
	mac, ok := parseMAC(text)
	layout, known := macLayouts[query]
	switch {
	case query == "" || query == "bool":
		return either(ok, either(query == "", text, true), nil), nil
	case query == "int" && ok:
		return value.Shrink(new(big.Int).SetBytes(mac)), nil
	case !ok || len(mac) != macSize:
		return nil, fmt.Errorf("%q is not a MAC address", text)
	case !known:
		return nil, fmt.Errorf("the query %q is not supported; use bool, int or one of %s",
			query, strings.Join(slices.Sorted(maps.Keys(macLayouts)), ", "))
	case query == "unix":
		return fmt.Sprintf("%x:%x:%x:%x:%x:%x", mac[0], mac[1], mac[2], mac[3], mac[4], mac[5]), nil
	}
	text = hexGroups(mac, layout.group, layout.separator)
	return either(layout.upper, strings.ToUpper(text), text), nil
}

// slaac returns the address that a machine gives itself in an IPv6 network.
func slaac(a *args, ip address) (any, error) {
	const universalBit = 0x02
	mac, ok := parseMAC(a.text(1))
	if !ok || ip.Addr().Is4() {
		return false, nil
	}
	if len(mac) == macSize {
		mac = slices.Insert(mac, 3, 0xff, 0xfe)
	}
	mac[0] ^= universalBit
	own := ipnet.Add(ip.First(), new(big.Int).SetBytes(mac))
	return either(own.IsValid(), ipnet.Text(own), false), nil
}
