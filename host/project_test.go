package host_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.RunWithCache(m) }

// project is files by their paths. The playbook is site.yml, and the inventory hosts.
type project map[string]string

func (p project) write(t testing.TB) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range p {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func localHosts(count int) string {
	return fmt.Sprintf("h[0:%d]\n[all:vars]\nansible_connection=local\n", count-1)
}

// record is what a run did.
type record struct {
	host.Result
	// tasks lists, for each host, the names of the tasks that ran and were not includes. A failure's ends in "!".
	tasks    map[string][]string
	messages map[string][]string
	recap    *abi.Recap
	// results has each result that is in tasks, in order.
	results []abi.Event
	stderr  string
}

func run(t testing.TB, dir string, o host.Options) record {
	t.Helper()
	r, err := tryRun(t, dir, o)
	if err != nil {
		t.Fatalf("%v\n%s", err, r.stderr)
	}
	return r
}

func tryRun(t testing.TB, dir string, o host.Options) (record, error) {
	r := record{tasks: map[string][]string{}, messages: map[string][]string{}}
	started := map[int]*abi.Task{}
	var stderr bytes.Buffer
	o.Playbooks, o.Stderr = []string{filepath.Join(dir, "site.yml")}, &stderr
	if o.Inventory == nil {
		o.Inventory = []string{filepath.Join(dir, "hosts")}
	}
	o.OnEvent = func(e abi.Event) {
		switch task := started[e.TaskID]; {
		case e.Type == abi.EventTaskStart:
			started[e.TaskID] = e.Task
		case e.Type == abi.EventRecap:
			r.recap = e.Recap
		case e.Type != abi.EventResult || e.Status == abi.StatusSkipped || strings.HasPrefix(task.Action, "include_"):
		case e.Status == abi.StatusFailed:
			r.tasks[e.Host] = append(r.tasks[e.Host], task.Name+"!")
			r.results = append(r.results, e)
		default:
			r.tasks[e.Host] = append(r.tasks[e.Host], task.Name)
			r.results = append(r.results, e)
			var result struct{ Msg string }
			if e.Show && json.Unmarshal(e.Result, &result) == nil {
				r.messages[e.Host] = append(r.messages[e.Host], result.Msg)
			}
		}
	}
	var err error
	r.Result, err = host.Run(t.Context(), o)
	r.stderr = stderr.String()
	return r, err
}

// reportPeakMemory adds the most memory that the process has held so far to a benchmark's results.
func reportPeakMemory(b *testing.B) {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MB")
}
