// Benchmark measures Playwarden beside ansible-core, Mitogen and OpenSSH's own tools, and holds the figures against the
// project's targets. Run it in a clone, as root if a benchmark needs SSH. docs/performance.md gives the method.
//
//	go run ./internal/tools/benchmark -ansible DIR -mitogen DIR
package main

import (
	"cmp"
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
	roles                    string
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
	flag.StringVar(&o.roles, "roles", "", "the `folder` that holds the roles of testdata/workloads/roles.yml")
	flag.StringVar(&o.binary, "binary", "", "a ready-made playwarden `file` (default: build one)")
	flag.StringVar(&o.only, "only", strings.Join(namesOf(benchmarks), ","), "the benchmarks to run, or none")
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
	flag.IntVar(&o.shrink, "shrink", 1, "divide the sizes that have no flag of their own by this, for a trial")
	flag.Parse()
	return o
}

func main() {
	err := run(parseFlags())
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

// repositoryVariable tells the command that it has been started again, inside a lab.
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
	// The commands that run in the labs hand their figures back in this file.
	o.results = cmp.Or(o.results, filepath.Join(scratch, "results.json"))
	var failures []error
	for _, where := range []place{onController, onFleet, onDebian} {
		there := slices.DeleteFunc(slices.Clone(chosen), func(b benchmark) bool { return b.place != where })
		switch {
		case len(there) == 0:
		case where == onController:
			failures = append(failures, measureAll(o, there, repository, scratch))
		case where == onDebian && o.roles == "":
			fmt.Fprintln(os.Stderr, "roles will not be run: see -roles")
		default:
			failures = append(failures, againInLab(o, where, there, repository))
		}
	}
	return errors.Join(append(failures, report(o, repository, scratch))...)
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
		i := slices.Index(namesOf(benchmarks), name)
		if i < 0 {
			return nil, fmt.Errorf("there is no benchmark %q, only %v", name, namesOf(benchmarks))
		}
		if benchmarks[i].place != onController && os.Geteuid() != 0 {
			return nil, fmt.Errorf("%s needs root, to start a server in a private network\n"+
				"hint: -only hello,controller,scale,inventory,variables needs none", name)
		}
		chosen = append(chosen, benchmarks[i])
	}
	return chosen, nil
}

func (o *options) wants(e engine) bool {
	return slices.Contains(strings.Split(o.engines, ","), string(e))
}

// againInLab starts this command once more, for the benchmarks that need the hosts of a script in testdata/lab.
func againInLab(o *options, where place, chosen []benchmark, repository string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	hosts := []string{strconv.Itoa(max(o.hosts, fleetHosts))}
	if where == onDebian {
		hosts = []string{"-p", rolePackages, strconv.Itoa(len(roleHosts))}
	}
	flags := []string{"-binary", o.binary, "-results", o.results, "-only", strings.Join(namesOf(chosen), ",")}
	script := attached(filepath.Join(repository, "testdata", "lab", string(where)), slices.Concat(hosts, []string{self}, os.Args[1:], flags)...)
	script.Env = append(os.Environ(), repositoryVariable+"="+repository)
	if err := script.Run(); err != nil {
		return fmt.Errorf("in %s: %w", where, err)
	}
	return nil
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
	for e, why := range l.missing {
		fmt.Fprintf(os.Stderr, "%s will not be run: %s\n", e.title(), why)
	}
	if err := l.fillCache(); err != nil {
		return err
	}
	var failures []error
	for _, b := range chosen {
		if err := b.run(l); err != nil {
			fmt.Fprintf(os.Stderr, "%s failed: %v\n", b.name, err)
			failures = append(failures, fmt.Errorf("%s failed", b.name))
		}
	}
	return errors.Join(failures...)
}

// report prints the tables of all that the results file holds, and draws the chart.
func report(o *options, repository, scratch string) error {
	l, err := newLab(o, repository, scratch)
	if err != nil {
		return err
	}
	fmt.Print(l.results.markdown())
	for _, e := range engines {
		if why := l.missing[e]; why != "" {
			fmt.Printf("\n%s was not run: %s.\n", e.title(), why)
		}
	}
	if o.svg == "" {
		return nil
	}
	return os.WriteFile(o.svg, []byte(l.results.chart()), 0o644)
}
