//go:build slow

package python

import (
	"bufio"
	"bytes"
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
	"syscall"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

var record = flag.Bool("record", false, "record the answers of the collections' modules from the reference")

const (
	// collectionsVersion is that of the package ansible, as in .ci/conda-packages. The answers are of its modules.
	collectionsVersion = "13.4.0"
	collectionAnswers  = "testdata/collection-modules.json"
)

// reference returns the ansible-playbook on PATH that has the collections.
func reference(t testing.TB) string {
	t.Helper()
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		printed, _ := exec.Command(filepath.Join(dir, "ansible-community"), "--version").Output() // Most have no such program.
		if slices.Contains(strings.Fields(string(printed)), collectionsVersion) {
			return filepath.Join(dir, "ansible-playbook")
		}
	}
	testneed.Missing(t, "the package ansible "+collectionsVersion)
	return ""
}

// A collectionRun is what one run of the workload collection-modules gave, by module.
type collectionRun struct {
	results map[string]any
	took    map[string]time.Duration
}

// collectionModules prepares the workload of that name, and returns a function that runs it and gives its results.
// Both engines use the collections, and on the target the Python, of the reference.
func collectionModules(t testing.TB, core string) func(command ...string) collectionRun {
	t.Helper()
	dir := t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)); err != nil {
		t.Fatal(err)
	}
	return func(words ...string) collectionRun {
		t.Helper()
		command := exec.Command(words[0], append(words[1:], testcmd.Path("testdata/workloads/collection-modules.yml"), "-e", "root="+dir)...)
		command.Env = append(command.Environ(), "HOME="+dir, "XDG_CACHE_HOME="+testcmd.CacheHome(), "ANSIBLE_PIPELINING=1", "PLAYWARDEN_ANSIBLE_CORE="+core)
		command.Env = append(command.Env, "PATH=/usr/sbin:/usr/bin:/sbin:/bin") // Results name the programs that were found.
		// These are built in too, and here it is the Python ones that are tested.
		command.Env = append(command.Env, "PLAYWARDEN_PREFER_PYTHON=community.general.archive,community.general.pam_limits,"+
			"community.general.pamd,community.crypto.openssh_keypair")
		// An installation without bytecode would slow the reference down most.
		if _, timed := t.(*testing.B); timed {
			command.Env = append(command.Env, "PYTHONDONTWRITEBYTECODE=", "PYTHONPYCACHEPREFIX="+filepath.Join(dir, "bytecode"))
		}
		took, output, err := timeTasks(command)
		if err != nil {
			t.Fatalf("%s: %v\n%s", words[0], err, output)
		}
		run := collectionRun{took: took}
		data, err := os.ReadFile(filepath.Join(dir, "results.json"))
		data = bytes.ReplaceAll(data, []byte(dir), []byte("ROOT"))
		if err = errors.Join(err, json.Unmarshal(data, &run.results)); err != nil {
			t.Fatal(err)
		}
		return run
	}
}

func TestCollectionModulesMatchTheReference(t *testing.T) {
	t.Parallel()
	// The answers have the owner and the mode of each file.
	testneed.Root(t)
	syscall.Umask(0o022)
	core := reference(t)
	run := collectionModules(t, core)
	if *record {
		testcmd.CheckReference(t, core)
		if err := testcmd.WriteJSON(collectionAnswers, run(core).results); err != nil {
			t.Fatal(err)
		}
	}
	var want map[string]any
	if err := testcmd.ReadJSON(collectionAnswers, &want); err != nil {
		t.Fatal(err)
	}
	got := run("playwarden", "playbook").results
	if len(got) != len(want) {
		t.Errorf("%d modules ran, and %d are recorded\nhint: run this test with -record", len(got), len(want))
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
	core := reference(b)
	run := collectionModules(b, core)
	run("playwarden", "playbook")
	run(core)
	ours, theirs := map[string][]time.Duration{}, map[string][]time.Duration{}
	for b.Loop() {
		got, want := run("playwarden", "playbook"), run(core)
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
