package filters

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/pyrandom"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

func randomFilters() table {
	return table{
		"random":  define(random, "start step seed", nil, nil, nil),
		"shuffle": define(shuffle, "seed", nil),
		"random_mac community.general.random_mac": define(randomMAC, "seed", nil),
	}
}

func random(a *args) (any, error) {
	source, err := pyrandom.New(a.values[3])
	if err != nil {
		return nil, err
	}
	if end, ok := value.BigInt(a.values[0]); ok {
		return randomInRange(source, a.integerOr(1, 0), end, cmp.Or(a.integerOr(2, 1), 1))
	}
	items, err := value.Iterate(a.values[0])
	switch {
	case err != nil || isMapping(a.values[0]):
		return nil, wrongType("its input", "an integer or a sequence", a.values[0])
	case a.truth(1) || a.truth(2):
		return nil, errors.New("start and step apply only when the input is an integer")
	case len(items) == 0:
		return nil, errors.New("the sequence to choose from is empty")
	}
	return items[source.Below(len(items))], nil
}

func randomInRange(source *pyrandom.Random, start int, end *big.Int, step int) (any, error) {
	first, stride := big.NewInt(int64(start)), big.NewInt(int64(step))
	count := new(big.Int).Sub(end, first)
	count.Quo(count.Add(count, big.NewInt(int64(step-stride.Sign()))), stride)
	if count.Sign() <= 0 {
		return nil, fmt.Errorf("there is no number from %d to before %s in steps of %d", start, end, step)
	}
	return value.Shrink(first.Add(first, stride.Mul(stride, source.BigBelow(count)))), nil
}

func shuffle(a *args) (any, error) {
	items, err := value.Iterate(a.values[0])
	if err != nil {
		return a.values[0], nil // Ansible passes on what it cannot shuffle
	}
	seed := a.values[1]
	if !a.truth(1) {
		seed = nil
	}
	source, err := pyrandom.New(seed)
	if err != nil {
		return nil, err
	}
	items = slices.Clone(items)
	source.Shuffle(items)
	return value.NewList(items...), nil
}

func randomMAC(a *args) (any, error) {
	const octets, least, most = 6, 1 << 36, 1<<40 - 1
	parts := strings.FieldsFunc(strings.ToLower(a.str(0)), func(r rune) bool { return r == ':' })
	if len(parts) >= octets || slices.ContainsFunc(parts, func(part string) bool {
		return len(part) != 2 || strings.Trim(part, "0123456789abcdef") != ""
	}) {
		return nil, fmt.Errorf("%q is not the start of a MAC address, with at most five pairs of digits", a.str(0))
	}
	source, err := pyrandom.New(a.values[1])
	if err != nil {
		return nil, err
	}
	address := strings.Join(parts, ":")
	digits := strconv.FormatInt(int64(least+source.Below(most-least+1)), 16)
	for i := 0; i < 2*(octets-len(parts)) && i < len(digits); i += 2 {
		address += ":" + digits[i:i+2]
	}
	return address, nil
}
