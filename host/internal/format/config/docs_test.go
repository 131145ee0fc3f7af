package config

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func (d *Definition) answersTo(pattern string) bool {
	names := slices.Concat(d.Env, d.Ini)
	for _, name := range d.Ini {
		_, key, _ := strings.Cut(name, ".")
		names = append(names, key)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		matched, _ := filepath.Match(pattern, name)
		return matched
	})
}

func TestManualListsOurOwnSettings(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range definitions {
		for _, name := range d.Ini {
			if key, ours := strings.CutPrefix(name, "playwarden."); ours && !strings.Contains(string(manual), "| `"+key+"` | `"+d.Name+"` |") {
				t.Errorf("%s has no row", key)
			}
		}
	}
}

func TestManualListsWhatDoesNotWork(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for heading, support := range map[string]Support{"Settings that are refused": Refused, "Settings that have no effect": NoEffect} {
		_, section, _ := strings.Cut(string(manual), "## "+heading)
		section, _, _ = strings.Cut(section, "\n## ")
		listed := map[*Definition]bool{}
		for _, m := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(section, -1) {
			matches := slices.DeleteFunc(slices.Clone(definitions), func(d *Definition) bool { return !d.answersTo(m[1]) })
			if len(matches) == 0 {
				t.Errorf("%s: %s is no setting", heading, m[1])
			}
			for _, d := range matches {
				listed[d] = true
			}
		}
		for _, d := range definitions {
			if listed[d] != (d.Support == support) {
				t.Errorf("%s: %s is listed: %t", heading, d.Name, listed[d])
			}
		}
	}
}
