//go:build !slow

package testneed

const slowTier = false
