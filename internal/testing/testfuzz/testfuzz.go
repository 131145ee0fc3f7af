// Package testfuzz makes a fuzz test worth running without -fuzz, by giving it a corpus of damaged inputs.
package testfuzz

import (
	"math/rand/v2"
	"slices"
	"testing"
)

const variants = 100

// Seed adds each sound input, and variants of it that are the same in every run.
func Seed(f *testing.F, sound ...string) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range sound {
		f.Add([]byte(text))
		for range variants {
			data := []byte(text)
			for range 1 + random.IntN(3) {
				data = damage(random, data)
			}
			f.Add(data)
		}
	}
}

func damage(random *rand.Rand, data []byte) []byte {
	if len(data) == 0 {
		return data
	}
	const telling = "\x00\x01\x7f\x80\xff{}[]\",:\\-9./"
	at := random.IntN(len(data))
	end := min(at+1+random.IntN(12), len(data))
	switch random.IntN(5) {
	case 0:
		return data[:at]
	case 1:
		return slices.Delete(data, at, end)
	case 2:
		return slices.Insert(data, at, slices.Clone(data[at:end])...)
	case 3:
		data[at] ^= 1 << random.IntN(8)
	default:
		data[at] = telling[random.IntN(len(telling))]
	}
	return data
}
