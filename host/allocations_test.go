package host_test

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/playwarden/playwarden/host"
)

// These budgets are a little above what is used, so that a slide shows without timing anything. They count what
// each further host costs, so a cost that grows with the number of hosts breaks them too.
func TestAllocationsForEachHost(t *testing.T) {
	controller, err := os.ReadFile("../testdata/workloads/controller.yml")
	if err != nil {
		t.Fatal(err)
	}
	const head = "- hosts: all\n  gather_facts: false\n  tasks:\n    - "
	for _, test := range []struct {
		name, playbook string
		hosts          int
		objects, bytes uint64
	}{
		{"controller.yml", string(controller), 500, 950, 70_000},
		{"command", head + "command: 'true'", 30, 400, 50_000},
		{"unchanged template", head + "template: {src: page.j2, dest: '{{ playbook_dir }}/page'}", 60, 450, 50_000},
	} {
		cost := func(hosts int) (objects, bytes uint64) {
			dir := project{
				"hosts":    fmt.Sprintf("h[1:%d] ansible_connection=local\n", hosts),
				"site.yml": test.playbook, "page.j2": "{{ 1 + 1 }}\n", "page": "2\n",
			}.write(t)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			// With one fork, no instance of a module is made beyond the first.
			o := host.Options{Playbooks: []string{dir + "/site.yml"}, Inventory: []string{dir + "/hosts"}, Settings: map[string]string{"ANSIBLE_FORKS": "1"}}
			if result, err := host.Run(t.Context(), o); err != nil || result.Failed {
				t.Fatal(test.name, result, err)
			}
			runtime.ReadMemStats(&after)
			return after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc
		}
		cost(3 * test.hosts) // It fills the cache with the pieces of the plugins that these runs need.
		fewObjects, fewBytes := cost(test.hosts)
		objects, bytes := cost(3 * test.hosts)
		more := uint64(2 * test.hosts)
		if objects, bytes = (objects-fewObjects)/more, (bytes-fewBytes)/more; objects > test.objects || bytes > test.bytes {
			t.Errorf("%s: each host takes %d allocations and %d bytes; the budget is %d and %d", test.name, objects, bytes, test.objects, test.bytes)
		}
	}
}
