package host_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host"
)

// listeners imports a collection's role many times. Each import notifies one topic, in each of its three spellings.
func listeners(imports int) project {
	const role = "collections/ansible_collections/acme/web/roles/site/"
	return project{
		"hosts":    localHosts(1),
		"site.yml": "- hosts: all\n  gather_facts: false\n  tasks:\n" + strings.Repeat("    - import_role: {name: acme.web.site}\n", imports),
		role + "tasks/main.yml": `
- name: change
  debug:
  changed_when: true
  notify: [reload, "site : reload", "acme.web.site : reload"]
`,
		role + "handlers/main.yml": `
- {name: named, listen: reload, debug: }
`,
	}
}

func TestListenersOfManyImportsRunOnce(t *testing.T) {
	const imports = 5000
	tasks := run(t, listeners(imports).write(t), host.Options{}).tasks["h0"]
	if want := []string{"acme.web.site : named"}; len(tasks) < imports || !slices.Equal(tasks[imports:], want) {
		t.Errorf("%d tasks ran, and the last are %q; want %d and then %q", len(tasks), tasks[max(0, len(tasks)-3):], imports, want)
	}
}

func BenchmarkListeners(b *testing.B) {
	for _, imports := range []int{500, 5000, 50000} {
		b.Run(fmt.Sprint(imports), func(b *testing.B) {
			dir := listeners(imports).write(b)
			for b.Loop() {
				run(b, dir, host.Options{})
			}
			reportPeakMemory(b)
		})
	}
}
