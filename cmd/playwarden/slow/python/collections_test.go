//go:build slow

package python

import (
	"bufio"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

var reference = flag.String("reference", "", "the ansible-playbook to compare the collections' modules with")

// A collectionRun is what one run of the workload collection-modules gave, by module.
type collectionRun struct {
	results map[string]any
	took    map[string]time.Duration
}

// collectionModules prepares the workload of that name, and returns a function that runs it and gives its results.
// Both engines use the collections, and on the target the Python, of the reference.
func collectionModules(t testing.TB) func(command ...string) collectionRun {
	t.Helper()
	if *reference == "" {
		t.Skip("this needs -reference, with the collections of the package ansible")
	}
	dir := t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)); err != nil {
		t.Fatal(err)
	}
	return func(words ...string) collectionRun {
		t.Helper()
		command := exec.Command(words[0], append(words[1:], testcmd.Path("testdata/workloads/collection-modules.yml"), "-e", "root="+dir)...)
		command.Env = append(command.Environ(), "HOME="+dir, "XDG_CACHE_HOME="+testcmd.CacheHome(), "ANSIBLE_PIPELINING=1", "PLAYWARDEN_ANSIBLE_CORE="+*reference)
		// An installation without bytecode would slow the reference down most.
		command.Env = append(command.Env, "PYTHONDONTWRITEBYTECODE=", "PYTHONPYCACHEPREFIX="+filepath.Join(dir, "bytecode"))
		took, output, err := timeTasks(command)
		if err != nil {
			t.Fatalf("%s: %v\n%s", words[0], err, output)
		}
		run := collectionRun{took: took}
		data, err := os.ReadFile(filepath.Join(dir, "results.json"))
		if err = errors.Join(err, json.Unmarshal(data, &run.results)); err != nil {
			t.Fatal(err)
		}
		return run
	}
}

func TestCollectionModulesMatchTheReference(t *testing.T) {
	run := collectionModules(t)
	got, want := run("playwarden", "playbook").results, run(*reference).results
	if len(want) < 20 {
		t.Errorf("only %d modules ran", len(want))
	}
	for name := range want {
		if !reflect.DeepEqual(got[name], want[name]) {
			t.Errorf("%s\n got %v\nwant %v", name, got[name], want[name])
		}
	}
}

// BenchmarkCollectionModules runs the engines in turn, so that both meet the same load, and reports each module's median
// for both. It starts from a target that has the files and the bytecode, as every run but the first does.
func BenchmarkCollectionModules(b *testing.B) {
	run := collectionModules(b)
	run("playwarden", "playbook")
	run(*reference)
	ours, theirs := map[string][]time.Duration{}, map[string][]time.Duration{}
	for b.Loop() {
		got, want := run("playwarden", "playbook"), run(*reference)
		for name := range want.took {
			ours[name], theirs[name] = append(ours[name], got.took[name]), append(theirs[name], want.took[name])
		}
	}
	medianMs := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	for _, name := range slices.Sorted(maps.Keys(ours)) {
		b.ReportMetric(medianMs(ours[name]), name+"-ms")
		b.ReportMetric(medianMs(theirs[name]), name+"-reference-ms")
	}
}

var collectionBanner = regexp.MustCompile(`^TASK \[(?:\w+\.\w+\.(\w+)\])?`)

// timeTasks runs a playbook, and times each task of a collection's module from its banner to the next.
func timeTasks(command *exec.Cmd) (took map[string]time.Duration, output string, err error) {
	pipe, err := command.StdoutPipe()
	if err != nil {
		return nil, "", err
	}
	command.Stderr = command.Stdout
	if err = command.Start(); err != nil {
		return nil, "", err
	}
	var all strings.Builder
	var module string
	var start time.Time
	took = map[string]time.Duration{}
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		all.WriteString(lines.Text() + "\n")
		if banner := collectionBanner.FindStringSubmatch(lines.Text()); banner != nil {
			if module != "" {
				took[module] = time.Since(start)
			}
			module, start = banner[1], time.Now()
		}
	}
	return took, all.String(), command.Wait()
}
