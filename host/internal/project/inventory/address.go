package inventory

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// maxRange bounds the hosts that ranges can bring an inventory to, so that a typing mistake does not fill the memory.
const maxRange = 500_000

var errManyHosts = fmt.Errorf("would take the inventory to more than %d hosts", maxRange)

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	label   = `[\pL\pN_](?:[\pL\pN_-]*[\pL\pN])?`
)

var (
	bracketsAndPort = regexp.MustCompile(`^\[(.+)\]:([0-9]+)$`)
	nameAndPort     = regexp.MustCompile(`^((?:[^:\[\]]|\[[^\]]*\])*):([0-9]+)$`)
	nameRange       = regexp.MustCompile(`\[(?:[a-zA-Z]:[a-zA-Z]|[0-9]+:[0-9]+)(?::[0-9]+)?\]`)
	hexRange        = regexp.MustCompile(`\[[[:xdigit:]]+:[[:xdigit:]]+(?::[0-9]+)?\]`)
	hostName        = regexp.MustCompile(`^` + label + `(?:\.` + label + `)*$`)
)

// ParseAddress splits host:port or [address]:port. The port is 0 if there is none. Text that is neither a name nor an
// address is an error.
func ParseAddress(text string) (host string, port int, err error) {
	host, port, ok := splitAddress(text)
	if !ok || strings.Contains(host, "[") {
		return "", 0, fmt.Errorf("%q is not a host name or an address", text)
	}
	return host, port, nil
}

// splitAddress is ParseAddress for a host that may hold ranges. Text that does not parse is returned whole.
func splitAddress(text string) (host string, port int, ok bool) {
	host = text
	for _, form := range []*regexp.Regexp{bracketsAndPort, nameAndPort} {
		if m := form.FindStringSubmatch(text); m != nil {
			var err error
			if port, err = strconv.Atoi(m[2]); err == nil {
				host = m[1]
			}
			break
		}
	}
	if hostName.MatchString(nameRange.ReplaceAllString(host, "0")) || isIP(hexRange.ReplaceAllString(host, "0")) {
		return host, port, true
	}
	return text, 0, false
}

func isIP(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Zone() == ""
}

// expand is expandEntry for an entry that is to be added to g.
func (g *graph) expand(entry string) (names []string, port int, err error) {
	names, port, err = expandEntry(entry)
	if len(names) > 1 && len(g.hosts)+len(names) > maxRange {
		total := len(g.hosts)
		for _, name := range names {
			if g.hostNamed[name] == nil {
				total++
			}
		}
		if total > maxRange {
			return nil, 0, fmt.Errorf("%s %w", entry, errManyHosts)
		}
	}
	return names, port, err
}

// expandEntry returns the hosts and the port that an entry such as web[01:20]:2222 stands for.
func expandEntry(entry string) (names []string, port int, err error) {
	if entry == "" {
		return nil, 0, errors.New("a host's name cannot be empty")
	}
	if !strings.ContainsAny(entry, ":[") {
		return []string{entry}, 0, nil
	}
	pattern, port, _ := splitAddress(entry)
	names = []string{""}
	for {
		head, rest, found := strings.Cut(pattern, "[")
		values := []string{""}
		if found {
			var bounds string
			if bounds, pattern, found = strings.Cut(rest, "]"); !found {
				return nil, 0, fmt.Errorf("the range in %s has no closing ]", entry)
			}
			if values, err = expandRange(bounds); err != nil {
				return nil, 0, fmt.Errorf("the range [%s] %w", bounds, err)
			}
		}
		if len(names)*len(values) > maxRange {
			return nil, 0, fmt.Errorf("%s %w", entry, errManyHosts)
		}
		if names = extend(names, head, values); !found {
			return names, port, nil
		}
	}
}

func extend(names []string, head string, values []string) []string {
	longer := make([]string, 0, len(names)*len(values))
	for _, name := range names {
		for _, v := range values {
			longer = append(longer, name+head+v)
		}
	}
	return longer
}

func expandRange(text string) ([]string, error) {
	bounds := strings.Split(text, ":")
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	}
	if len(bounds) != 3 || bounds[1] == "" {
		return nil, errors.New("must be [first:last] or [first:last:step]")
	}
	step, err := strconv.Atoi(bounds[2])
	if err != nil || step < 1 || step > maxRange {
		return nil, errors.New("needs a positive whole number as its step")
	}
	first, last, format, err := rangeEnds(bounds[0], bounds[1])
	if err != nil {
		return nil, err
	}
	if (last-first)/step >= maxRange {
		return nil, errManyHosts
	}
	var values []string
	for i := first; i <= last; i += step {
		values = append(values, format(i))
	}
	return values, nil
}

func rangeEnds(from, to string) (first, last int, format func(int) string, err error) {
	if from == "" {
		from = "0"
	}
	if first, last = strings.Index(letters, from), strings.Index(letters, to); first >= 0 && last >= 0 {
		if first > last {
			return 0, 0, nil, errors.New("runs backwards")
		}
		return first, last, func(i int) string { return letters[i : i+1] }, nil
	}
	low, errLow := strconv.ParseUint(from, 10, 62)
	high, errHigh := strconv.ParseUint(to, 10, 62)
	if errLow != nil || errHigh != nil {
		return 0, 0, nil, errors.New("must run between two numbers or two letters")
	}
	width := 0
	if len(from) > 1 && from[0] == '0' {
		if width = len(from); len(to) != width {
			return 0, 0, nil, errors.New("has a leading zero, so both ends need the same number of digits")
		}
	}
	return int(low), int(high), func(i int) string { return fmt.Sprintf("%0*d", width, i) }, nil
}
