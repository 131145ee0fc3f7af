package host_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/playwarden/playwarden/"

// floors lists the folders of host/internal from the bottom.
var floors = []string{"base", "format", "project", "target", "wasm", "action", "run", "app", "tools"}

// mayImport lists the top folders that each top folder may import, besides itself.
var mayImport = map[string][]string{
	"abi":      {},
	"sdk":      {"abi"},
	"plugins":  {"abi", "sdk", "internal"},
	"host":     {"abi", "internal"},
	"cmd":      {"host"},
	"internal": {"abi"},
	"examples": {"abi", "sdk", "host"},
}

func floorOf(path string) int {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, "host/internal/"), "/")
	return slices.Index(floors, name)
}

func TestImportsFollowTheFloors(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		if strings.HasPrefix(from, "host/internal/") && floorOf(from) < 0 {
			t.Errorf("%s is on no floor", from)
		}
		for _, path := range paths[1:] {
			if reason := forbidden(from, path); reason != "" {
				t.Errorf("%s imports %s: %s", from, path, reason)
			}
		}
	}
}

func forbidden(from, path string) string {
	to, ours := strings.CutPrefix(path, module)
	fromTop, _, _ := strings.Cut(from, "/")
	toTop, _, _ := strings.Cut(to, "/")
	switch {
	case !ours && strings.Contains(toTop, ".") && (fromTop == "abi" || fromTop == "sdk"):
		return "only the standard library is allowed"
	case !ours:
		return ""
	case fromTop != toTop && !slices.Contains(mayImport[fromTop], toTop):
		return fromTop + " may not import " + toTop
	case strings.HasPrefix(from, "host/internal/target/agent") && toTop == "host" && !strings.HasPrefix(to, "host/internal/target/agent") &&
		to != "host/internal/base/web/request":
		return "the agent imports only its protocol, its operations and the HTTP client"
	case strings.HasPrefix(from, "host/internal/") && floorOf(to) > floorOf(from):
		return "that is on a higher floor"
	}
	return ""
}
