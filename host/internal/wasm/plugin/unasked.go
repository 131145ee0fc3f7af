package plugin

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

var (
	definesCallback = regexp.MustCompile(`\bCallbackModule\b`)
	waitsToBeNamed  = regexp.MustCompile(`(?m)^\s*CALLBACK_(NEEDS_(ENABLED|WHITELIST)\s*=\s*True|TYPE\s*=\s*['"]stdout)`)
)

// UnaskedCallbacks returns the sorted names of the Python callbacks that Ansible would run just for lying in an added
// folder, but for those that are in enabled. Foreign gives their files, which are read and never run.
func (r *Registry) UnaskedCallbacks(enabled []string) []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var names []string
	for k, path := range r.foreign {
		// A collection's callback, and a deprecated one's second name, differ from the file's name.
		if k.kind != abi.KindCallback || k.name != strings.TrimSuffix(filepath.Base(path), ".py") || r.found[k] != nil ||
			slices.ContainsFunc(enabled, func(name string) bool { return r.foreign[key{k.kind, withoutLegacy(name)}] == path }) {
			continue
		}
		if text, err := os.ReadFile(path); err == nil && definesCallback.Match(text) && !waitsToBeNamed.Match(text) {
			names = append(names, k.name)
		}
	}
	slices.Sort(names)
	return names
}
