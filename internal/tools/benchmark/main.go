// Benchmark measures Playwarden beside ansible-core, Mitogen and OpenSSH's own tools, and holds the figures against the
// project's targets. Run it in a clone, as root if a benchmark needs SSH. docs/performance.md gives the method.
//
//	go run ./internal/tools/benchmark -ansible DIR -mitogen DIR
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// options are the command's flags.
type options struct {
	ansible, mitogen, binary string
	only, engines            string
	results, svg             string
	// runs says how often each engine runs each workload.
	runs                            map[engine]*int
	hosts, megabytes, files, shrink int
}

func parseFlags() *options {
	o := &options{runs: map[engine]*int{}}
	flag.StringVar(&o.ansible, "ansible", "", "the `folder` that holds ansible-core's ansible-playbook (default: found on PATH)")
	flag.StringVar(&o.mitogen, "mitogen", "", "the `folder` that holds ansible_mitogen")
	flag.StringVar(&o.binary, "binary", "", "a ready-made playwarden `file` (default: build one)")
	flag.StringVar(&o.only, "only", strings.Join(benchmarkNames(), ","), "the benchmarks to run, or none")
	flag.StringVar(&o.engines, "engines", "playwarden,ansible,mitogen,openssh", "the engines to run")
	flag.StringVar(&o.results, "results", "", "a `file` that keeps the measurements; what is measured again is replaced in it")
	flag.StringVar(&o.svg, "svg", "", "write a chart to this `file`")
	o.runs[playwarden] = flag.Int("runs", 5, "runs of Playwarden and OpenSSH, and of every engine in hello; at most 3 of a long workload")
	o.runs[openSSH] = o.runs[playwarden]
	o.runs[ansibleCore] = flag.Int("ansible-runs", 1, "runs of ansible-core")
	o.runs[mitogen] = flag.Int("mitogen-runs", 1, "runs of Mitogen")
	flag.IntVar(&o.hosts, "hosts", 20, "hosts in converge")
	flag.IntVar(&o.megabytes, "megabytes", 1024, "the size of the file in transfer")
	flag.IntVar(&o.files, "files", 10_000, "files in tree")
	flag.IntVar(&o.shrink, "shrink", 1, "divide the hosts of controller, scale, fleet and inventory, and the data of large, by this, for a trial")
	flag.Parse()
	return o
}

func main() {
	err := run(parseFlags())
	if err == nil {
		return
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
	}
	os.Exit(1)
}

var errReported = errors.New("the benchmark failed, and has said why")

// repositoryVariable tells the command that it has been started again, inside the fleet.
const repositoryVariable = "PLAYWARDEN_BENCHMARK_REPOSITORY"

func run(o *options) error {
	chosen, err := o.check()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "benchmark")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if repository := os.Getenv(repositoryVariable); repository != "" {
		return measureAll(o, chosen, repository, scratch)
	}
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/playwarden/playwarden").Output()
	if err != nil {
		return fmt.Errorf("run this in a clone of Playwarden: go list: %w", err)
	}
	repository := strings.TrimSpace(string(module))
	if o.binary == "" && len(chosen) > 0 && o.wants(playwarden) {
		o.binary = filepath.Join(scratch, "playwarden")
		if err := attached("go", "build", "-C", repository, "-o", o.binary, "./cmd/playwarden").Run(); err != nil {
			return fmt.Errorf("go build: %w", err)
		}
	}
	if slices.ContainsFunc(chosen, func(b benchmark) bool { return b.needsSSH }) {
		return againInFleet(o, repository)
	}
	return measureAll(o, chosen, repository, scratch)
}

func (o *options) check() (chosen []benchmark, err error) {
	if flag.NArg() > 0 {
		return nil, fmt.Errorf("%q is not a flag; see -help", flag.Arg(0))
	}
	if min(o.hosts, o.megabytes, o.files, o.shrink, *o.runs[playwarden], *o.runs[ansibleCore], *o.runs[mitogen]) < 1 {
		return nil, errors.New("sizes and numbers of runs start at 1")
	}
	for name := range strings.SplitSeq(o.engines, ",") {
		if !slices.Contains(engines, engine(name)) {
			return nil, fmt.Errorf("there is no engine %q, only %v", name, engines)
		}
	}
	if o.only == "none" {
		return nil, nil
	}
	for name := range strings.SplitSeq(o.only, ",") {
		i := slices.Index(benchmarkNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("there is no benchmark %q, only %v", name, benchmarkNames())
		}
		chosen = append(chosen, benchmarks[i])
	}
	return chosen, nil
}

func (o *options) wants(e engine) bool {
	return slices.Contains(strings.Split(o.engines, ","), string(e))
}

func againInFleet(o *options, repository string) error {
	if os.Geteuid() != 0 {
		return errors.New("the benchmarks over SSH need root, to start a server in a private network\n" +
			"hint: -only hello,controller,scale,inventory needs none")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := slices.Concat([]string{strconv.Itoa(max(o.hosts, fleetHosts)), self}, os.Args[1:], []string{"-binary", o.binary})
	fleet := attached(filepath.Join(repository, "testdata", "lab", "loopback-fleet"), args...)
	fleet.Env = append(os.Environ(), repositoryVariable+"="+repository)
	if err := fleet.Run(); fleet.ProcessState == nil || err == nil {
		return err
	}
	return errReported
}

func attached(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command
}

// measureAll goes on after a benchmark that fails, since the others' figures took minutes to get.
func measureAll(o *options, chosen []benchmark, repository, scratch string) error {
	l, err := newLab(o, repository, scratch)
	if err != nil {
		return err
	}
	var failures []error
	for _, b := range chosen {
		if err := b.run(l); err != nil {
			fmt.Fprintf(os.Stderr, "%s failed: %v\n", b.name, err)
			failures = append(failures, fmt.Errorf("%s failed", b.name))
		}
	}
	fmt.Print(l.results.markdown())
	for _, e := range engines {
		if why := l.missing[e]; why != "" {
			fmt.Printf("\n%s was not run: %s.\n", e.title(), why)
		}
	}
	if o.svg != "" {
		failures = append(failures, os.WriteFile(o.svg, []byte(l.results.chart()), 0o644))
	}
	return errors.Join(failures...)
}
