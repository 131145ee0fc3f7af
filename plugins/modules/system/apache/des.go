package apache

import (
	"math/bits"
	"strings"
)

// The tables of FIPS 46-3, which numbers bits from 1 at the left. An S-box is its four rows, in hexadecimal.
var (
	keyChoice1 = []byte{
		57, 49, 41, 33, 25, 17, 9, 1, 58, 50, 42, 34, 26, 18, 10, 2, 59, 51, 43, 35, 27, 19, 11, 3, 60, 52, 44, 36,
		63, 55, 47, 39, 31, 23, 15, 7, 62, 54, 46, 38, 30, 22, 14, 6, 61, 53, 45, 37, 29, 21, 13, 5, 28, 20, 12, 4,
	}
	keyChoice2 = []byte{
		14, 17, 11, 24, 1, 5, 3, 28, 15, 6, 21, 10, 23, 19, 12, 4, 26, 8, 16, 7, 27, 20, 13, 2,
		41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32,
	}
	roundPermutation = []byte{
		16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10, 2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4, 25,
	}
	finalPermutation = []byte{
		40, 8, 48, 16, 56, 24, 64, 32, 39, 7, 47, 15, 55, 23, 63, 31, 38, 6, 46, 14, 54, 22, 62, 30, 37, 5, 45, 13, 53, 21, 61, 29,
		36, 4, 44, 12, 52, 20, 60, 28, 35, 3, 43, 11, 51, 19, 59, 27, 34, 2, 42, 10, 50, 18, 58, 26, 33, 1, 41, 9, 49, 17, 57, 25,
	}
	keyShifts = []int{1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1}
	sBoxes    = [8]string{
		"e4d12fb83a6c59070f74e2d1a6cb953841e8d62bfc973a50fc8249175b3ea06d",
		"f18e6b34972dc05a3d47f28ec01a69b50e7ba4d158c6932fd8a13f42b67c05e9",
		"a09e63f51dc7b428d709346a285ecbf1d6498f30b12c5ae71ad069874fe3b52c",
		"7de3069a1285bc4fd8b56f03472c1ae9a690cb7df13e52843f06a1d8945bc72e",
		"2c417ab6853fd0e9eb2c47d150fa3986421bad78f9c5630eb8c71e2d6f09a453",
		"c1af92680d34e75baf427c9561de0b389ef528c3704a1db6432c95fabe17608d",
		"4b2ef08d3c975a61d0b7491ae35c2f8614bdc37eaf6805926bd814a7950fe23c",
		"d2846fb1a93e50c71fd8a374c56b0e927b419ce206adf35821e74a8dfc90356b",
	}
)

// desCrypt is the traditional crypt(3): a block of zeros, encrypted 25 times under the password's first eight bytes.
// The salt changes the cipher itself, so crypto/des cannot do it.
func desCrypt(password, salt string) string {
	keys := roundKeys(password)
	saltBits := strings.IndexByte(alphabet, salt[0]) | strings.IndexByte(alphabet, salt[1])<<6
	swapped := uint64(bits.Reverse32(uint32(saltBits)) >> 8)
	var left, right uint32
	for range 25 {
		for _, key := range keys {
			left, right = right, left^desRound(right, key, swapped)
		}
		left, right = right, left
	}
	block := permute(uint64(left)<<32|uint64(right), 64, finalPermutation)
	text := []byte(salt)
	for range 11 {
		text, block = append(text, alphabet[block>>58]), block<<6
	}
	return string(text)
}

func roundKeys(password string) (keys [16]uint64) {
	var key uint64
	for i := range min(len(password), 8) {
		key |= uint64(password[i]<<1) << (56 - 8*i)
	}
	const half = 1<<28 - 1
	key = permute(key, 64, keyChoice1)
	c, d := key>>28, key&half
	for i, n := range keyShifts {
		c, d = (c<<n|c>>(28-n))&half, (d<<n|d>>(28-n))&half
		keys[i] = permute(c<<28|d, 56, keyChoice2)
	}
	return keys
}

// desRound is the cipher function. The bits in swapped change places between the halves of the expanded block.
func desRound(block uint32, key, swapped uint64) uint32 {
	var expanded, substituted uint64
	for i := range sBoxes {
		expanded = expanded<<6 | uint64(bits.RotateLeft32(block, 4*i+5)&63)
	}
	differing := (expanded>>24 ^ expanded) & swapped
	expanded ^= differing<<24 ^ differing ^ key
	for i, box := range sBoxes {
		six := expanded >> (42 - 6*i) & 63
		digit := box[six&32|six&1<<4|six>>1&15]
		substituted = substituted<<4 | uint64(strings.IndexByte("0123456789abcdef", digit))
	}
	return uint32(permute(substituted, 32, roundPermutation))
}

func permute(in uint64, width byte, table []byte) (out uint64) {
	for _, position := range table {
		out = out<<1 | in>>(width-position)&1
	}
	return out
}
