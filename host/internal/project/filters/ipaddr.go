package filters

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/filters/ipnet"
)

// networkFilters are those of ansible.utils. Most answer false for what is no address, and None for an address
// that does not fit the question.
func networkFilters() table {
	byVersion := func(version int) jinja.Func {
		return define(func(a *args) (any, error) { return ipQuery(a.addresses(), a.optionalText(1), version) }, "query", "")
	}
	short := index(addressMathFilters(), macFilters(), table{
		"ipaddr": define(func(a *args) (any, error) {
			version, _ := value.Int(a.values[2])
			return ipQuery(a.addresses(), a.optionalText(1), version)
		}, "query version alias", "", nil, nil),
		"ipv4":   byVersion(4),
		"ipv6":   byVersion(6),
		"ipwrap": define(func(a *args) (any, error) { return ipWrap(a.addresses()), nil }, "query", ""),
	})
	all := table{}
	for name, f := range short {
		all[name+" ansible.utils."+name+" ansible.netcommon."+name] = f
	}
	return all
}

// addresses returns a subject that is a string, an integer or a list.
func (a *args) addresses() any {
	a.note(complete(a.values[0]))
	a.expect(slices.Contains([]string{"str", "int", "bool", "list"}, value.TypeName(a.values[0])), 0, "a string or a list")
	return a.values[0]
}

// address is what a filter was given.
type address struct {
	ipnet.Net
	// text is how it was written, and isNetwork whether that was with a prefix.
	text      string
	isNetwork bool
}

// parseAddress also takes an address as an integer. That is of the version asked for, or else of the first that it fits.
func parseAddress(v any, version int) (address, bool) {
	if !value.Truth(v) {
		return address{}, false
	}
	text := value.Str(v)
	digits, prefix, isNetwork := strings.Cut(text, "/")
	n, ok := ipnet.Parse(text)
	if number, isNumber := value.BigInt(numberOrText(digits)); isNumber {
		for _, bitLen := range []int{32, 128} {
			if spelled := ipnet.Address(number, bitLen).String(); !ok && isNetwork {
				n, ok = ipnet.Parse(spelled + "/" + prefix)
			} else if !ok && (version != 6 || bitLen == 128) {
				n, ok = ipnet.Parse(spelled)
			}
		}
		text = n.String()
	}
	return address{n, text, isNetwork}, ok && (version == 0 || version == ipVersion(n))
}

func ipVersion(n ipnet.Net) int {
	if n.Addr().Is4() {
		return 4
	}
	return 6
}

// ipQuery answers for one address, or for each in a list, from which it drops those without an answer.
func ipQuery(subject any, query string, version int) (any, error) {
	if list, ok := subject.(*value.List); ok {
		answers := value.NewList()
		for _, item := range list.Items {
			answer, err := ipQuery(item, query, version)
			if err != nil {
				return nil, err
			}
			if value.Truth(answer) {
				answers.Append(answer)
			}
		}
		return answers, nil
	}
	ip, ok := parseAddress(subject, version)
	if !ok {
		return false, nil
	}
	answer := ip.answer(query)
	if err, failed := answer.(error); failed {
		return nil, err
	}
	return answer, nil
}

// answer returns a value, or an error.
func (ip address) answer(query string) any {
	if named, ok := ipQueries()[query]; ok {
		return named(ip)
	}
	if index, ok := parseBig(query); ok {
		nth, found := ip.Nth(index)
		if ip.HostBits() == 0 {
			return ip.canonical()
		}
		return either(found, ipnet.Of(nth, ip.Bits()).String(), false)
	}
	if outer, ok := parseAddress(query, 0); ok {
		return either(outer.Holds(ip.Net), ip.text, nil)
	}
	return fmt.Errorf("the query %q is not supported; use a network, an index, or one of%s",
		query, strings.Join(slices.Sorted(maps.Keys(ipQueries())), " "))
}

func parseBig(text string) (*big.Int, bool) {
	n, _ := value.ParseInt(text, 10)
	return value.BigInt(n)
}

func either(condition bool, yes, no any) any {
	if condition {
		return yes
	}
	return no
}

func (ip address) canonical() any { return either(ip.isNetwork, ip.String(), ipnet.Text(ip.Addr())) }

func ipWrap(subject any) any {
	if list, ok := subject.(*value.List); ok {
		wrapped := value.NewList()
		for _, item := range list.Items {
			wrapped.Append(ipWrap(item))
		}
		return wrapped
	}
	ip, ok := parseAddress(subject, 0)
	if !ok {
		return subject
	}
	return either(ip.Addr().Is6(), wrapAddress(ip), ip.canonical())
}
