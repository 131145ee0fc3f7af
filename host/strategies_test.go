package host_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
)

var seeds = flag.Uint64("seeds", 10, "how many random plays to run under each strategy")

var rolePrefix = regexp.MustCompile(`^part\d+ : `)

// Whatever order a strategy starts hosts in, each host runs exactly what it would run alone.
func TestEachHostFollowsTheOneHostModel(t *testing.T) {
	random, err := pluginbuild.Compile(t.Context(), "testdata/random")
	if err != nil {
		t.Fatal(err)
	}
	for seed := range *seeds {
		for _, strategy := range []string{"linear", "free", "host_pinned", "rolling", "rolling by zone", "random"} {
			t.Run(fmt.Sprintf("%s/%d", strategy, seed), func(t *testing.T) {
				t.Parallel()
				play := newRandomPlay(seed)
				files := play.project(strategy)
				if strategy == "random" {
					files["strategy_plugins/random.wasm"] = string(random)
				}
				got := run(t, files.write(t), host.Options{Settings: map[string]string{"ANSIBLE_FORKS": fmt.Sprint(1 + seed*7%20)}})
				anyFailed := false
				for _, name := range play.hosts {
					want, ok := play.expect(name)
					anyFailed = anyFailed || !ok
					trace := got.tasks[name]
					for i := range trace {
						trace[i] = rolePrefix.ReplaceAllString(trace[i], "")
					}
					if !slices.Equal(trace, want) {
						t.Fatalf("%s ran\n%q\nand alone it runs\n%q", name, trace, want)
					}
				}
				if strategy == "rolling by zone" {
					wantZonesInTurn(t, got.results, 3*time.Millisecond)
				}
				if got.Failed != anyFailed {
					t.Errorf("the run's Failed is %v, want %v", got.Failed, anyFailed)
				}
			})
		}
	}
}

// Wherever a strategy has its hosts, a run_once task runs once, and each host gets its result on passing it.
func TestRunOnceUnderAnyOrderOfStarts(t *testing.T) {
	random, err := pluginbuild.Compile(t.Context(), "testdata/random")
	if err != nil {
		t.Fatal(err)
	}
	for _, strategy := range []string{"random", "lockstep", "rolling"} {
		for seed := range *seeds {
			const hosts = 12
			got := run(t, project{"hosts": localHosts(hosts), "strategy_plugins/random.wasm": string(random), "site.yml": fmt.Sprintf(`
- hosts: all
  gather_facts: false
  strategy: %s
  vars: {random_seed: %d, rolling_window: 5}
  tasks:
    - {debug: {msg: "{{ inventory_hostname }}"}, register: r}
    - assert: {that: r.msg == inventory_hostname, quiet: true}
    - {name: once, debug: {msg: shared}, register: r, run_once: true}
    - {name: after, assert: {that: r.msg == 'shared', quiet: true}}
`, strategy, seed)}.write(t), host.Options{})
			counts := map[string]int{}
			for _, tasks := range got.tasks {
				for _, name := range tasks {
					counts[name]++
				}
			}
			if got.Failed || counts["once"] != 1 || counts["after"] != hosts {
				t.Errorf("%s with the seed %d ran %v", strategy, seed, counts)
			}
		}
	}
}

// wantZonesInTurn checks that the hosts, whose zone is their number modulo three, ran one zone after another, with a
// soak in between.
func wantZonesInTurn(t *testing.T, results []abi.Event, soak time.Duration) {
	t.Helper()
	zone := func(e abi.Event) int {
		number, _ := strconv.Atoi(e.Host[1:])
		return number % 3
	}
	for i := 1; i < len(results); i++ {
		before, after := results[i-1], results[i]
		gap := time.Duration(after.Time-before.Time) * time.Microsecond
		if zone(after) < zone(before) || zone(after) > zone(before) && gap < soak {
			t.Fatalf("%s ran %v after %s", after.Host, gap, before.Host)
		}
	}
}

func TestASoakHoldsBackTheNextHostAndTheNextBatch(t *testing.T) {
	const soak = 100 * time.Millisecond
	dir := project{"hosts": localHosts(3), "site.yml": `
- {hosts: all, gather_facts: false, strategy: rolling, serial: 2, vars: {rolling_soak: 0.1}, tasks: [debug: ]}
- {hosts: h2, gather_facts: false, strategy: rolling, vars: {rolling_soak: 86400}, tasks: [debug: ]}
`}.write(t)
	got := run(t, dir, host.Options{})
	if len(got.results) != 4 {
		t.Fatalf("the hosts ran %v", got.tasks)
	}
	wantZonesInTurn(t, got.results[:3], soak)
}

func TestRollingKeepsItsWindowAndStopsAtTheFailureLimit(t *testing.T) {
	dir := project{"hosts": localHosts(10), "site.yml": `
- hosts: all
  gather_facts: false
  strategy: rolling
  max_fail_percentage: 10
  vars: {rolling_window: 1}
  tasks:
    - {name: work, debug: , changed_when: true, notify: finish, failed_when: "inventory_hostname in ['h1', 'h3']"}
  handlers:
    - {name: finish, debug: }
- hosts: all
  gather_facts: false
  tasks: [{name: later, debug: }]
`}.write(t)
	got := run(t, dir, host.Options{})
	if want := []string{"h4", "h5", "h6", "h7", "h8", "h9"}; !got.Failed || !slices.Equal(got.recap.NeverStarted, want) {
		t.Errorf("Failed is %v and the hosts never started are %v, want %v", got.Failed, got.recap.NeverStarted, want)
	}
	if want := []string{"work", "finish"}; !slices.Equal(got.tasks["h2"], want) || got.tasks["h4"] != nil {
		t.Errorf("h2 ran %v and h4 ran %v", got.tasks["h2"], got.tasks["h4"])
	}
}
