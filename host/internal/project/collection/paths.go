package collection

import "slices"

// Paths returns the folders that are searched, the strongest first.
func (f *Finder) Paths() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.paths)
}
