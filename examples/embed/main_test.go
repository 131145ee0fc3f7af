package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.RunWithCache(m) }

func TestDriftIsReportedAndMended(t *testing.T) {
	dir := t.TempDir()
	inventory := filepath.Join(dir, "hosts")
	hosts := fmt.Sprintf("web1 motd_path=%q\n", filepath.Join(dir, "motd"))
	if err := os.WriteFile(inventory, []byte(hosts), 0o600); err != nil {
		t.Fatal(err)
	}
	drifted := []string{"web1: Message of the day: changed\n", "+Welcome to web1\n", "web1: 1 of 1 tasks drifted\n"}
	for _, step := range []struct {
		apply bool
		want  []string
	}{{false, drifted}, {true, drifted}, {false, []string{"web1: 0 of 1 tasks drifted\n"}}} {
		var out strings.Builder
		if err := reportDrift(t.Context(), &out, inventory, []string{"motd.yml"}, step.apply); err != nil {
			t.Fatal(err)
		}
		for _, want := range step.want {
			if !strings.Contains(out.String(), want) {
				t.Fatalf("with apply %t, the report lacks %q:\n%s", step.apply, want, &out)
			}
		}
	}
}

func TestAMissingPlaybookIsAnError(t *testing.T) {
	for want, playbooks := range map[string][]string{"missing.yml": {"missing.yml"}, "no playbook": nil} {
		err := reportDrift(t.Context(), t.Output(), "localhost,", playbooks, false)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
