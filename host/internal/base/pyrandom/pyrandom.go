// Package pyrandom draws numbers as Python's random module does, so that a seed gives what it gives in Ansible.
package pyrandom

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Random is a source of numbers, for one goroutine at a time.
type Random struct {
	next func() uint32
}

// New returns a source for a seed, which is a number, a string or bytes. With nil it draws from the system's
// secure source.
func New(seed any) (*Random, error) {
	if seed == nil {
		return &Random{next: systemWord}, nil
	}
	n := seedNumber(seed)
	if n == nil {
		return nil, fmt.Errorf("a seed must be a number or a string, not a value of the type %s", value.TypeName(seed))
	}
	data := n.FillBytes(make([]byte, 4*max((n.BitLen()+31)/32, 1)))
	var key []uint32
	for word := range slices.Chunk(data, 4) {
		key = append(key, binary.BigEndian.Uint32(word))
	}
	slices.Reverse(key)
	return &Random{next: newTwister(key).next}, nil
}

func systemWord() uint32 {
	var word [4]byte
	rand.Read(word[:])
	return binary.BigEndian.Uint32(word[:])
}

func seedNumber(seed any) *big.Int {
	switch seed := seed.(type) {
	case string:
		digest := sha512.Sum512([]byte(seed))
		return new(big.Int).SetBytes(append([]byte(seed), digest[:]...))
	case value.Bytes:
		return seedNumber(string(seed))
	case float64:
		return floatHash(seed)
	}
	n, _ := value.BigInt(seed)
	return n
}

// floatHash is Python's hash of f, read as unsigned: the fraction that f is, modulo a Mersenne prime.
func floatHash(f float64) *big.Int {
	fraction := new(big.Rat).SetFloat64(f)
	if fraction == nil {
		return nil
	}
	prime := big.NewInt(1<<61 - 1)
	n := new(big.Int).ModInverse(fraction.Denom(), prime)
	hash := n.Rem(n.Mul(n, fraction.Num()), prime).Int64()
	if hash == -1 {
		hash = -2
	}
	return n.SetUint64(uint64(hash))
}

// Below returns a number from zero up to but not including n, which must be positive.
func (r *Random) Below(n int) int { return int(r.BigBelow(big.NewInt(int64(n))).Int64()) }

// BigBelow is Below for any size.
func (r *Random) BigBelow(n *big.Int) *big.Int {
	for {
		drawn, word := new(big.Int), new(big.Int)
		for shift := 0; shift < n.BitLen(); shift += 32 {
			word.SetUint64(uint64(r.next() >> max(shift+32-n.BitLen(), 0)))
			drawn.Or(drawn, word.Lsh(word, uint(shift)))
		}
		if drawn.Cmp(n) < 0 {
			return drawn
		}
	}
}

// Shuffle reorders items in place.
func (r *Random) Shuffle(items []any) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}
